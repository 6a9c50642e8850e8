// Reads a cell's selection, changes its text and gives it the focus.
import type { Cell } from "@jupyterlab/cells";
import type { NotebookMode, NotebookPanel } from "@jupyterlab/notebook";
import { sourceOf } from "./context";
import { type Range, replacements } from "./texts";

/** The selection that the user can see in the cell's editor, if there is one. */
export function selectionOf(cell: Cell): Range | null {
  const { editor } = cell;
  if (!editor || ("rendered" in cell && cell.rendered)) return null;
  const { start, end } = editor.getSelection();
  const offsets = [editor.getOffsetAt(start), editor.getOffsetAt(end)];
  const range = { from: Math.min(...offsets), to: Math.max(...offsets) };
  return range.from < range.to ? range : null;
}

export function replaceInOneStep(cell: Cell, text: string): void {
  const { sharedModel } = cell.model;
  // Undo joins changes that come soon after each other, unless it is told not to.
  const { undoManager } = sharedModel as { undoManager?: { stopCapturing(): void } | null };
  undoManager?.stopCapturing();
  sharedModel.transact(() => {
    for (const { from, to, insert } of replacements(sourceOf(cell), text).reverse()) {
      sharedModel.updateSource(from, to, insert);
    }
  });
  undoManager?.stopCapturing();
}

export function returnToCell({ content }: NotebookPanel, cell: Cell, mode: NotebookMode): void {
  content.activeCellIndex = content.widgets.indexOf(cell);
  cell.node.focus({ preventScroll: true });
  content.mode = mode;
}
