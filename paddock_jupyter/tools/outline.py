"""A notebook in a few kilobytes."""

from dataclasses import dataclass

from paddock_jupyter.notebooks.snapshot import Cell, Snapshot
from paddock_jupyter.protocol.notebooks import Json

_BYTES = 16_000
_LEAST_EXCERPT, _MOST_EXCERPT = 50, 400
_BYTES_BESIDE_EXCERPT = 90


@dataclass(frozen=True)
class Outline:
    """`whole` are those of the `listed` cells whose source is there in full."""

    text: str
    listed: list[Cell]
    whole: set[str]


def outline(notebook: Snapshot, start: int) -> Outline:
    """The more cells there are, the less of each is shown. Past the size, the rest is left."""
    cells, total = notebook.cells[start - 1 :], len(notebook.cells)
    share = _BYTES // max(len(cells), 1) - _BYTES_BESIDE_EXCERPT
    length = min(max(share, _LEAST_EXCERPT), _MOST_EXCERPT)
    where = "open in JupyterLab" if notebook.is_open else "not open"
    kernel = (notebook.kernel_name or "default")[:100]
    parts = [f"{total} cell{'s' * (total != 1)}, kernel {kernel}, {where}"]
    size, listed = 0, []
    for cell in cells:
        part = f"{cell.label} {_state(cell)}\n{_excerpt(cell.source, length)}"
        size += len(part.encode(errors="replace")) + 1
        if size > _BYTES:
            parts.append(f"For the rest, call notebook_outline with start={cell.index + 1}.")
            break
        parts.append(part)
        listed.append(cell)
    whole = {cell.id for cell in listed if len(cell.source) <= length}
    return Outline("\n".join(parts), listed, whole)


def _excerpt(source: str, length: int) -> str:
    rest = f"… (+{len(source) - length:,} characters)" if len(source) > length else ""
    return "\n".join(f"  {line}" for line in (source[:length] + rest).splitlines()) or "  (empty)"


def _state(cell: Cell) -> str:
    if cell.type != "code":
        return cell.type
    ran = f"code, ran as [{cell.execution_count}]" if cell.execution_count else "code, not run"
    kinds = ", ".join(dict.fromkeys(map(_kind, cell.outputs)))[:100]
    return f"{ran}, shows {kinds}" if kinds else ran


def _kind(output: Json) -> str:
    if output.get("output_type") == "error":
        return f"an error ({output.get('ename')})"
    types = output.get("data") or {}
    if any(kind.startswith("image/") for kind in types):
        return "a picture"
    return "HTML" if "text/html" in types else "text"
