"""A cell's fields with the types that the tools expect, whatever the notebook holds.

Lab opens notebooks that break the format's schema. What is made here is only ever read, so the
file keeps its own values.
"""

import json

from paddock_jupyter.protocol.notebooks import Json


def readable_cell(cell: Json) -> Json:
    metadata = as_object(cell.get("metadata"))
    if not isinstance(metadata.get("tags", []), list):
        metadata = {**metadata, "tags": []}
    count, outputs = cell.get("execution_count"), cell.get("outputs")
    attachments = as_object(cell.get("attachments"))
    return {
        **cell,
        "cell_type": _as_text(cell.get("cell_type")) or "raw",
        "source": _as_text(cell.get("source")),
        "metadata": metadata,
        "execution_count": count if isinstance(count, int) else None,
        "outputs": list(map(_readable_output, outputs)) if isinstance(outputs, list) else [],
        "attachments": {name: _readable_bundle(bundle) for name, bundle in attachments.items()},
    }


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _readable_output(value: object) -> Json:
    output = dict(as_object(value))
    output["output_type"] = _as_text(output.get("output_type")) or "unknown"
    for key in output.keys() & {"name", "text", "ename", "evalue"}:
        output[key] = _as_text(output[key])
    if "data" in output:
        output["data"] = _readable_bundle(output["data"])
    if "metadata" in output:
        output["metadata"] = as_object(output["metadata"])
    if "traceback" in output:
        lines = output["traceback"] or []
        output["traceback"] = list(map(_as_text, lines if isinstance(lines, list) else [lines]))
    return output


def _readable_bundle(bundle: object) -> Json:
    return {
        kind: _as_text(data) if kind.startswith(("text/", "image/")) else data
        for kind, data in as_object(bundle).items()
    }


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return "".join(map(_as_text, value))
    return value if isinstance(value, str) else json.dumps(value)
