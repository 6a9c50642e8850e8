"""Says in words how a check ended."""

from collections import Counter
from collections.abc import Sequence

from paddock_jupyter.protocol.notebooks import CheckFinding, FindingKind

# What is said of one cell, and of several.
_PHRASES: dict[FindingKind, tuple[str, str]] = {
    "failed": ("fails", "fail"),
    "different": ("gives another output", "give other outputs"),
    "not_compared": ("was not compared", "were not compared"),
    "skipped": ("was skipped", "were skipped"),
}


def is_fault(finding: CheckFinding) -> bool:
    return finding.kind in ("failed", "different")


def headline(finding: CheckFinding) -> str:
    where = " in a fresh kernel" if is_fault(finding) else ""
    return f"Cell {finding.cell_number} {_PHRASES[finding.kind][0]}{where}."


def details(finding: CheckFinding) -> str:
    parts = [finding.why, finding.error]
    if finding.old or finding.new:
        parts += [f"In the notebook:\n{finding.old}", f"In a fresh kernel:\n{finding.new}"]
    return "\n\n".join(filter(None, parts))


def summarise(findings: Sequence[CheckFinding], cells_run: int) -> str:
    """`findings` has the faults first."""
    if findings and is_fault(findings[0]):
        totals = f" In all, {_totals(findings)}." if len(findings) > 1 else ""
        return headline(findings[0]) + totals
    count = "1 code cell" if cells_run == 1 else f"{cells_run} code cells"
    if not findings:
        return f"It runs from the top: {count}, and no saved output differs."
    if any(finding.kind == "skipped" for finding in findings):
        return f"It runs from the top, but {_totals(findings)}. No other cell's output differs."
    return f"It runs from the top: {count}, but {_totals(findings)}. No other output differs."


def _totals(findings: Sequence[CheckFinding]) -> str:
    *others, last = (
        f"1 cell {_PHRASES[kind][0]}" if count == 1 else f"{count} cells {_PHRASES[kind][1]}"
        for kind, count in Counter(finding.kind for finding in findings).items()
    )
    return f"{', '.join(others)} and {last}" if others else last
