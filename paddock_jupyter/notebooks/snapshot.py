"""A notebook as it was at one moment, the same whether a tab or the file gave it."""

from dataclasses import dataclass

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol.notebooks import Json


@dataclass(frozen=True)
class Cell:
    id: str
    index: int
    type: str
    source: str
    metadata: Json
    outputs: list[Json]
    execution_count: int | None

    @property
    def label(self) -> str:
        return f"Cell {self.index + 1} (id {self.id})"


@dataclass(frozen=True)
class Snapshot:
    name: str
    cells: list[Cell]
    kernel_name: str | None
    is_open: bool

    @classmethod
    def of(cls, name: str, notebook: Json, ids: list[str], *, is_open: bool) -> "Snapshot":
        cells = [
            Cell(
                id=cell_id,
                index=index,
                type=cell["cell_type"],
                source=cell["source"],
                metadata=cell["metadata"],
                outputs=cell.get("outputs", []),
                execution_count=cell.get("execution_count"),
            )
            for index, (cell_id, cell) in enumerate(zip(ids, notebook["cells"], strict=True))
        ]
        kernelspec = notebook["metadata"].get("kernelspec") or {}
        return cls(name, cells, kernelspec.get("name") or None, is_open)

    def cell(self, cell_id: str) -> Cell:
        for cell in self.cells:
            if cell.id == cell_id:
                return cell
        raise NotebookError(
            f"“{self.name}” has no cell with the id “{cell_id}”. It may have been deleted. "
            "notebook_outline lists the ids."
        )
