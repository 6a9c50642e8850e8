"""A notebook as it was at one moment, the same whether a tab or the file gave it."""

import zlib
from dataclasses import dataclass, replace

from paddock_jupyter.notebooks.documents.readable import as_object, readable_cell
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol.notebooks import EditCell, InsertCell, Json, SetOutputs


@dataclass(frozen=True)
class Cell:
    id: str
    index: int
    type: str
    source: str
    metadata: Json
    outputs: list[Json]
    execution_count: int | None
    # The pictures that are attached to a Markdown cell: by name, their data by media type.
    attachments: Json

    @classmethod
    def of(cls, cell: Json, cell_id: str, index: int) -> "Cell":
        cell = readable_cell(cell)
        return cls(
            id=cell_id,
            index=index,
            type=cell["cell_type"],
            source=cell["source"],
            metadata=cell["metadata"],
            outputs=cell["outputs"],
            execution_count=cell["execution_count"],
            attachments=cell["attachments"],
        )

    def as_json(self, *, with_id: bool) -> Json:
        """The cell as a notebook's file holds it."""
        cell: Json = {"cell_type": self.type, "source": self.source, "metadata": self.metadata}
        if with_id:
            cell["id"] = self.id
        if self.type == "code":
            cell |= {"execution_count": self.execution_count, "outputs": self.outputs}
        elif self.attachments:
            cell["attachments"] = self.attachments
        return cell

    @property
    def label(self) -> str:
        return f"Cell {self.index + 1} (id {self.id})"

    @property
    def has_code(self) -> bool:
        return self.type == "code" and bool(self.source.strip())

    @property
    def has_code_or_outputs(self) -> bool:
        """A cell keeps its outputs when the user deletes its code."""
        return self.has_code or (self.type == "code" and bool(self.outputs))

    @property
    def shows_error(self) -> bool:
        return any(output.get("output_type") == "error" for output in self.outputs)

    @property
    def expects_error(self) -> bool:
        """Lab goes on after an error in a cell that has this tag."""
        tags = self.metadata.get("tags")
        return isinstance(tags, list) and "raises-exception" in tags


@dataclass(frozen=True)
class Snapshot:
    name: str
    cells: list[Cell]
    kernel_name: str | None
    is_open: bool
    language: str | None = None

    @classmethod
    def of(cls, name: str, notebook: Json, ids: list[str], *, is_open: bool) -> "Snapshot":
        cells = [
            Cell.of(cell, cell_id, index)
            for index, (cell_id, cell) in enumerate(zip(ids, notebook["cells"], strict=True))
        ]
        kernelspec = as_object(notebook["metadata"].get("kernelspec"))
        language_info = as_object(notebook["metadata"].get("language_info"))
        kernel_name = str(kernelspec.get("name") or "") or None
        language = str(language_info.get("name") or kernelspec.get("language") or "") or None
        return cls(name, cells, kernel_name, is_open, language)

    @property
    def code_language(self) -> str:
        """Until Lab saves a notebook, the kernel's name may be all that tells its language."""
        kernel = (self.kernel_name or "python").lower()
        return (self.language or ("python" if "python" in kernel else kernel)).lower()

    def after(self, change: InsertCell | EditCell | SetOutputs, cell: Json) -> "Snapshot":
        """The notebook after a change. `cell` is the changed cell as it now is."""
        cells, index = list(self.cells), change.index
        if isinstance(change, InsertCell):
            later = [replace(one, index=one.index + 1) for one in cells[index:]]
            cells[index:] = [Cell.of(cell, change.cell_id, index), *later]
        else:
            cells[index] = Cell.of(cell, cells[index].id, index)
        return replace(self, cells=cells)

    def checksum(self) -> int:
        """Of the code cells' counts and sources. A tab computes the same in `checksum.ts`."""
        cells = (cell for cell in self.cells if cell.type == "code")
        text = "".join(f"{cell.execution_count or 0}\0{cell.source}\0" for cell in cells)
        return zlib.crc32(text.encode(errors="replace"))

    def find(self, cell_id: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.id == cell_id), None)

    def cell(self, cell_id: str) -> Cell:
        if cell := self.find(cell_id):
            return cell
        raise NotebookError(
            f"“{self.name}” has no cell with the id “{cell_id}”. It may have been deleted. "
            "notebook_outline lists the ids."
        )
