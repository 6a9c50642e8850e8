// The bars below a cell's output: for a failed cell, and for a chat panel whose kernel is gone.
import type { Cell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { bar, button, CellBars } from "./bars";
import { failureOf } from "./cells";
import { lostPanelBar, showsChatPanel } from "./lostPanel";

const REDRAW_DELAY_MS = 80;

/** Keeps the bars up to date in one view of a notebook. */
export function addOutputBars(panel: NotebookPanel, fix: (cell: Cell) => void): void {
  const bars = new CellBars("jp-Cell-outputWrapper");
  let isScheduled = false;
  const draw = () => {
    isScheduled = false;
    if (panel.isDisposed) return;
    for (const cell of panel.content.widgets) {
      if (failureOf(cell.model) !== null) {
        bars.place(cell, "failed", () => fixBar(() => fix(cell)));
      } else {
        const key = showsChatPanel(cell.model) ? "panel" : undefined;
        bars.place(cell, key, () => lostPanelBar(cell));
      }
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
