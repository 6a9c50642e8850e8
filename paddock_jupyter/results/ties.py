"""Finds the run that each cell shows."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from paddock_jupyter.results.ancestry import Ancestry
from paddock_jupyter.results.model import CodeCell, Run


def normalised(code: str | None) -> str:
    """IPython's history drops the white space at the end, and editors change line ends."""
    return (code or "").replace("\r\n", "\n").strip()


def is_same_code(cell: CodeCell, run: Run) -> bool:
    return normalised(cell.source) == normalised(run.code)


def tie(cells: Sequence[CodeCell], runs: Sequence[Run]) -> dict[str, int]:
    """By cell id, the index of its run. A copy of a cell has its count too, but gets no run."""
    ids = {cell.id for cell in cells}
    sources = {normalised(cell.source) for cell in cells}
    ancestry = Ancestry(runs)
    order = ancestry.order_at(len(runs) - 1)
    counted = [(index, runs[index]) for index in order if runs[index].count and runs[index].code]
    # Each life of a kernel has its own run with a count. The likeliest comes first.
    by_count: defaultdict[int | None, list[int]] = defaultdict(list)
    for step in reversed(order):
        if runs[step].count:
            by_count[runs[step].count].append(step)
    latest_by_id = {run.cell_id: index for index, run in counted}
    latest_by_code = {normalised(run.code): index for index, run in counted}

    def has_no_cell(run: Run) -> bool:
        return run.cell_id not in ids

    def counted_as(cell: CodeCell) -> int | None:
        candidates = by_count[cell.execution_count]
        for index in candidates:
            run = runs[index]
            if not run.code:
                return None
            if run.cell_id == cell.id or (has_no_cell(run) and is_same_code(cell, run)):
                return None if index in ancestry.ambiguous else index
        return candidates[0] if candidates else None

    # A cell has no count while it runs, and after its output was cleared.
    def latest_with_its_id(cell: CodeCell) -> int | None:
        return None if cell.execution_count else latest_by_id.get(cell.id)

    def latest_with_its_code(cell: CodeCell) -> int | None:
        return None if cell.execution_count else latest_by_code.get(normalised(cell.source))

    # From the surest tie to the least sure: how to find a run, and whether to accept it.
    rules: list[tuple[Callable[[CodeCell], int | None], Callable[[CodeCell, Run], bool]]] = [
        (counted_as, lambda cell, run: run.cell_id == cell.id),
        (counted_as, lambda cell, run: has_no_cell(run) and is_same_code(cell, run)),
        (counted_as, lambda _, run: run.cell_id is None and normalised(run.code) not in sources),
        (latest_with_its_id, is_same_code),
        (latest_with_its_code, lambda _, run: has_no_cell(run)),
    ]
    run_of: dict[str, int] = {}
    taken: set[int] = set()
    for find, accepts in rules:
        for cell in cells:
            index = find(cell)
            if index is None or index in taken or cell.id in run_of:
                continue
            if accepts(cell, runs[index]):
                run_of[cell.id] = index
                taken.add(index)
    return run_of
