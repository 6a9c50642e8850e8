// The bars below a cell's output: for a failed cell, and for a chat panel whose kernel is gone.
import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { bar, button, CellBars, element } from "./bars";
import { failureOf, isCode } from "./cells";

const REDRAW_DELAY_MS = 80;
// How the text form of a `ChatPanel` begins.
const PANEL_TEXT = "Paddock's chat panel.";

/** Keeps the bars up to date in one view of a notebook. */
export function addOutputBars(panel: NotebookPanel, fix: (cell: Cell) => void): void {
  const bars = new CellBars("jp-Cell-outputWrapper");
  let isScheduled = false;
  const draw = () => {
    isScheduled = false;
    if (panel.isDisposed) return;
    for (const cell of panel.content.widgets) {
      if (failureOf(cell.model) !== null) bars.place(cell, "failed", () => fixBar(() => fix(cell)));
      else bars.place(cell, showsChatPanel(cell.model) ? "panel" : undefined, lostPanelBar);
    }
  };
  // The panel is passed as the receiver, so that Lumino disconnects this when it is disposed.
  panel.context.model.contentChanged.connect(() => {
    if (!isScheduled) setTimeout(draw, REDRAW_DELAY_MS);
    isScheduled = true;
  }, panel);
  draw();
}

function fixBar(fix: () => void): HTMLElement {
  return bar("Failed cell", "paddock-cell-bar", button("Fix with Paddock", fix));
}

function showsChatPanel(cell: ICellModel): boolean {
  if (!isCode(cell) || cell.outputs.length === 0) return false;
  const text = cell.outputs.get(cell.outputs.length - 1).data["text/plain"];
  return String(text).startsWith(PANEL_TEXT);
}

/** The style sheet shows this only in place of the widget's own error. */
function lostPanelBar(): HTMLElement {
  const words = "Run this cell to show Paddock's chat panel again. Your chats are kept.";
  return element("div", "paddock-cell-bar paddock-lost-panel", words);
}
