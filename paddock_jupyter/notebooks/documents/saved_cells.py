"""A quick look at the cells in a notebook's file, whether or not a tab has it open."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.protocol.notebooks import Json


@dataclass(frozen=True)
class SavedCell:
    id: str | None
    source: str
    json: Json

    def outputs_digest(self) -> str:
        run = [self.json.get("execution_count"), self.json.get("outputs")]
        return hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()


def read_saved_cells(file: Path) -> list[SavedCell]:
    """Return no cells if the file is missing or is not a notebook. This blocks."""
    try:
        cells = json.loads(file.read_bytes())["cells"]
        return [SavedCell(cell.get("id"), "".join(cell["source"]), cell) for cell in cells]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


def find_saved_cell(cells: list[SavedCell], cell_id: str, source: str) -> SavedCell | None:
    """Return the cell if it has this source. Cells without a unique id match by source alone."""
    ids = [cell.id for cell in cells]
    for cell in cells:
        if cell.source != source:
            continue
        if cell.id in (cell_id, None) or ids.count(cell.id) > 1:
            return cell
    return None
