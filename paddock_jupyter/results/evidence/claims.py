"""Verdicts in the forms that the panel and the agent get them in."""

from collections.abc import Sequence

from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.protocol.evidence import Claim, MarkdownCell
from paddock_jupyter.results.evidence.present import PresentNotebook
from paddock_jupyter.results.evidence.verdicts import Verdict

_MAX_LINES = 12
_STATE_WORDS = {
    "throwaway": "is in no cell",
    "outdated": "is out of date",
    "not_found": "has no source",
}
_ADVICE = (
    "The user sees these marked. Do not repeat one as it is. If it still matters, compute it in a "
    "cell, and tell the user if it was wrong."
)


def address_of(cell: Cell, notebook: PresentNotebook, chat_id: str) -> MarkdownCell:
    path = notebook.location.path
    return MarkdownCell(chat_id=chat_id, path=path, id=cell.id, number=cell.index + 1)


def claim_of(verdict: Verdict, message_id: str, markdown_cell: MarkdownCell | None = None) -> Claim:
    notebook, cell, source = verdict.notebook, verdict.cell, verdict.source
    is_throw_away = source is not None and source.cell_id is None and not source.tool_result
    return Claim(
        message_id=message_id,
        text=verdict.figure.text,
        start=verdict.figure.start,
        state=verdict.state,
        note=verdict.note,
        path=notebook.location.path if notebook else None,
        cell_id=cell.id if cell else None,
        cell_number=cell.index + 1 if cell else None,
        output_id=source.id if source and source.id else None,
        can_keep=is_throw_away and notebook is not None and cell is None,
        markdown_cell=markdown_cell,
    )


def key_of(claim: Claim, memory_id: str) -> str:
    """What makes a doubt a new one. A figure that is repeated in one text has one key.

    A revert gives the agent another memory, which may lack what it was told.
    """
    place = claim.markdown_cell.id if claim.markdown_cell else claim.message_id
    return f"{memory_id} {place} {claim.text} {claim.state}"


def for_the_agent(doubtful: Sequence[Claim]) -> str:
    """The claims are oldest first, and only the latest are named."""
    if not doubtful:
        return ""
    lines = list(dict.fromkeys(map(_line, doubtful)))
    if (more := len(lines) - _MAX_LINES) > 0:
        lines = [f"- {more:,} earlier ones are not listed.", *lines[-_MAX_LINES:]]
    return "\n".join(["Doubtful figures that you wrote:", *lines, _ADVICE])


def _line(claim: Claim) -> str:
    cell = claim.markdown_cell
    place = f"Markdown cell {cell.number} (id {cell.id})" if cell else "an earlier reply"
    return f"- {claim.text} in {place} {_STATE_WORDS[claim.state]}. {claim.note}"
