"""Works out what a check found, from the saved cells and their runs in the fresh kernel."""

import ast
import re
from collections.abc import Mapping
from functools import partial

from IPython.core.inputtransformer2 import TransformerManager

from paddock_jupyter.kernel.server_file import NOT_SENT_IN_CHECK
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.outputs.comparison import compare_outputs
from paddock_jupyter.notebooks.outputs.rendering import cut, render
from paddock_jupyter.protocol.notebooks import CheckFinding, FindingKind, Json

_ERROR_CHARACTERS = 4000
_ORDER = ("failed", "different", "not_compared", "skipped")
_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")


def cells_to_run(notebook: Snapshot) -> list[Cell]:
    cells = (cell for cell in notebook.cells if cell.has_code)
    return [cell for cell in cells if "skip-execution" not in tags_of(cell)]


def tags_of(cell: Cell) -> list[str]:
    return list(cell.metadata.get("tags") or [])


def findings_of(notebook: Snapshot, executions: Mapping[str, Execution]) -> list[CheckFinding]:
    """At most one for each cell, with the failures first. This blocks."""
    findings = []
    # For each name, the finding on the cell that should have defined it, but did not finish.
    unfinished: dict[str, CheckFinding] = {}
    for cell in _code_cells(notebook):
        execution = executions.get(cell.id)
        if finding := _finding(cell, execution, unfinished):
            findings.append(finding)
            if execution and not execution.succeeded:
                unfinished |= dict.fromkeys(_defined_names(cell.source), finding)
    return sorted(findings, key=lambda finding: _ORDER.index(finding.kind))


def _code_cells(notebook: Snapshot) -> list[Cell]:
    return [cell for cell in notebook.cells if cell.has_code_or_outputs]


def _finding(
    cell: Cell, execution: Execution | None, unfinished: Mapping[str, CheckFinding]
) -> CheckFinding | None:
    found = partial(_on_cell, cell)
    if "skip-execution" in tags_of(cell):
        return found("skipped", "It is tagged skip-execution.")
    if not cell.has_code:
        return found("different", "It has no code, but still shows an output.")
    if execution is None:
        return found("skipped", "The kernel had ended before it.")
    outputs = execution.outputs.as_list()
    errors = [output for output in outputs if output["output_type"] == "error"]
    if any(map(_is_refused_message, outputs)):
        return found("skipped", "It sends a message to an agent, which a check never does.")
    if not execution.succeeded and (execution.trouble or "raises-exception" not in tags_of(cell)):
        why = f"It {execution.trouble}." if execution.trouble else ""
        name = _missing_name(errors)
        if cause := unfinished.get(name):
            fate = "was skipped" if cause.kind == "skipped" else "failed"
            why = f"It needs {name} from cell {cause.cell_number}, which {fate}."
            if cause.kind == "skipped":
                return found("skipped", why)
        return found("failed", why, error=cut(render(errors or outputs).text, _ERROR_CHARACTERS))

    comparison = compare_outputs(cell.outputs, outputs)
    if comparison.verdict == "same":
        return None
    if not cell.execution_count and not cell.outputs:
        return found("not_compared", "The notebook has no saved output for it.")
    return found(comparison.verdict, comparison.why, old=comparison.old, new=comparison.new)


def _on_cell(cell: Cell, kind: FindingKind, why: str, **texts: str) -> CheckFinding:
    return CheckFinding(kind=kind, cell_id=cell.id, cell_number=cell.index + 1, why=why, **texts)


def _is_refused_message(output: Json) -> bool:
    """A kernel with an earlier Paddock does not know of checks, and only fails to find a server."""
    return output.get("ename") == "ChatError" or NOT_SENT_IN_CHECK in output.get("text", "")


def _missing_name(errors: list[Json]) -> str:
    for error in errors:
        if error["ename"] == "NameError" and (found := _MISSING_NAME.match(error["evalue"])):
            return found[1]
    return ""


def _defined_names(source: str) -> set[str]:
    try:
        transformer = TransformerManager()  # type: ignore[no-untyped-call]
        tree = ast.parse(transformer.transform_cell(source))
    except (SyntaxError, ValueError, RuntimeError):
        return set()
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(ctx=ast.Store()):
                names.add(node.id)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
    return names
