// Applies a three-way merge to an open notebook. It is loaded when a file first changes under one.
import type { ICellModel } from "@jupyterlab/cells";
import type { ICell, INotebookContent, IOutput } from "@jupyterlab/nbformat";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { JSONExt, type PartialJSONObject } from "@lumino/coreutils";
import { isCode, setOutputs, setSource, setTrust } from "./cells";
import { type Cell, type NotebookContext, type NotebookState, withoutTrust } from "./FileSync";
import { type Merged, merge, mergeMetadata } from "./merge";

/** Returns the base for the next merge, and the number of cells that now appear twice. */
export function mergeFile(
  context: NotebookContext,
  base: NotebookState,
  mine: NotebookState,
  file: Contents.IModel,
  isRunByUser: (cell: ICellModel) => boolean,
): { base: NotebookState; duplicated: number } {
  const { model } = context;
  const content: INotebookContent = file.content;
  const theirs = { cells: content.cells.map(fileCell), metadata: content.metadata };
  const wasDirty = model.dirty;
  const merged = merge(base.cells, mine.cells, theirs.cells);

  const duplicated = arrange(model, mine.cells, merged);
  for (const [index, cell] of merged.entries()) update(model, index, cell, isRunByUser);
  const metadata = mergeMetadata(base.metadata, mine.metadata, theirs.metadata);
  model.sharedModel.setMetadata(metadata as INotebookContent["metadata"]);

  // Lab has no public way to record that the file was merged, and would warn on the next save.
  const internals = context as unknown as { _updateContentsModel(file: unknown): void };
  internals._updateContentsModel(file);
  model.dirty = wasDirty;
  // Cells in an old-format file have no ids, so they take the ids of their open copies.
  const shownAs = new Map(merged.map((cell, index) => [cell.theirs, model.cells.get(index).id]));
  const cells = theirs.cells.map((cell) => ({
    ...cell,
    id: cell.id ?? shownAs.get(cell),
    json: undefined,
  }));
  return { base: { cells, metadata: theirs.metadata }, duplicated };
}

/** Deletes, adds and moves cells to match `merged`. Returns how many cells were duplicated. */
function arrange({ sharedModel }: INotebookModel, before: Cell[], merged: Merged<Cell>[]): number {
  const kept = new Set(merged.map((cell) => cell.mine));
  const ids = new Set(merged.map((cell) => cell.mine?.id ?? ""));
  for (const [index, cell] of [...before.entries()].reverse()) {
    if (!kept.has(cell)) sharedModel.deleteCell(index);
  }
  const shown = before.filter((cell) => kept.has(cell));
  let duplicated = 0;
  for (const [index, { mine, theirs }] of merged.entries()) {
    if (mine && shown[index] !== mine) {
      const from = shown.indexOf(mine, index);
      sharedModel.moveCell(from, index);
      shown.splice(from, 1);
      shown.splice(index, 0, mine);
    } else if (!mine && theirs?.json) {
      const isDuplicate = theirs.id !== undefined && ids.has(theirs.id);
      sharedModel.insertCell(index, {
        ...theirs.json,
        id: isDuplicate ? undefined : theirs.id,
      } as ICell);
      shown.splice(index, 0, theirs);
      if (isDuplicate) duplicated += 1;
    }
  }
  return duplicated;
}

function update(
  { cells, sharedModel }: INotebookModel,
  index: number,
  merged: Merged<Cell>,
  isRunByUser: (cell: ICellModel) => boolean,
) {
  const { mine, theirs, takesSource, takesOutputs, metadata } = merged;
  const cell = cells.get(index);
  if (!mine || !theirs?.json) return;
  if (takesSource && (theirs.type !== mine.type || theirs.json.attachments)) {
    sharedModel.deleteCell(index);
    sharedModel.insertCell(index, theirs.json);
    return;
  }
  if (takesSource) setSource(cell, theirs.source);
  if (!JSONExt.deepEqual(metadata as PartialJSONObject, mine.metadata as PartialJSONObject)) {
    cell.sharedModel.setMetadata({ ...metadata, trusted: cell.trusted });
  }
  if (!takesOutputs || !isCode(cell) || theirs.type !== "code" || isRunByUser(cell)) return;
  const outputs = theirs.json.outputs as IOutput[];
  if (!JSONExt.deepEqual(outputs, cell.outputs.toJSON())) {
    // Outputs from a file that is not signed must not run their scripts.
    if (!theirs.json.metadata.trusted) setTrust(cell, false);
    setOutputs(cell, outputs);
  }
  const hasRunElsewhere = theirs.count !== null && theirs.count !== cell.executionCount;
  cell.executionCount = theirs.count;
  if (hasRunElsewhere && cell.sharedModel.getSource() === theirs.source) {
    // Lab shows a cell as edited since it ran, until it has seen the cell running.
    cell.executionState = "running";
    cell.executionState = "idle";
  }
}

function fileCell(json: ICell): Cell {
  return {
    id: json.id as string | undefined,
    type: json.cell_type,
    source: String(json.source),
    count: (json.execution_count as number | null) ?? null,
    metadata: withoutTrust(json.metadata),
    json,
  };
}
