import type { ICellModel } from "@jupyterlab/cells";
import type { Mark } from "../../../protocol/generated";
import { savedId } from "../cells";
import type { OpenNotebook } from "../OpenNotebook";

interface MarkedCell {
  mark: Mark;
  cell: ICellModel;
  /** The cell is again as it was before the change, as after Lab's own Undo. */
  isUndone: boolean;
}

/** Finds the cell of each of the notebook's marks. A mark whose cell is gone is left out. */
export function markedCells({ marks, context: { model } }: OpenNotebook): MarkedCell[] {
  const cells = marks.length > 0 ? [...model.cells] : [];
  const byId = new Map(cells.map((cell) => [cell.id, cell]));
  // A notebook in an old format gets new cell ids each time it opens, so also match by source.
  const bySource = new Map(cells.map((cell) => [cell.sharedModel.getSource(), cell]));
  const isOld = cells[0] && savedId(model, cells[0]) === undefined;
  return marks.flatMap((mark) => {
    const cell = byId.get(mark.cell_id) ?? (isOld ? bySource.get(mark.after) : undefined);
    return cell ? [{ mark, cell, isUndone: cell.sharedModel.getSource() === mark.before }] : [];
  });
}
