// What a cell shows in place of a chat panel that ipywidgets could not find.
import type { Cell, CodeCell, ICellModel } from "@jupyterlab/cells";
import type { IRenderMime } from "@jupyterlab/rendermime";
import type { Panel } from "@lumino/widgets";
import { element } from "./bars";
import { isCode } from "./cells";

// How the text form of a `ChatPanel` begins.
const PANEL_TEXT = "Paddock's chat panel.";
// ipywidgets gives this class to a renderer that holds only its error.
const FAILED_CLASS = "jupyter-widgets";

export function showsChatPanel(cell: ICellModel): boolean {
  if (!isCode(cell) || cell.outputs.length === 0) return false;
  const text = cell.outputs.get(cell.outputs.length - 1).data["text/plain"];
  return String(text).startsWith(PANEL_TEXT);
}

/** The style sheet shows this only in place of the widget's own error. */
export function lostPanelBar(cell: Cell): HTMLElement {
  const words = "Run this cell to show Paddock's chat panel again. Your chats are kept.";
  const bar = element("div", "paddock-cell-bar paddock-lost-panel", words);
  const observer = new ResizeObserver(() => {
    if (bar.offsetHeight === 0) return;
    observer.disconnect();
    void renderAgain(cell as CodeCell);
  });
  observer.observe(bar);
  return bar;
}

/** After a reload, ipywidgets misses a widget that arrives just as it stops looking for it. */
async function renderAgain({ model, outputArea }: CodeCell): Promise<void> {
  const output = outputArea.widgets.at(-1) as Panel | undefined;
  const renderer = output?.widgets.at(-1) as IRenderMime.IRenderer | undefined;
  if (!renderer?.hasClass(FAILED_CLASS)) return;
  await renderer.renderModel(model.outputs.get(model.outputs.length - 1));
  if (renderer.node.childElementCount > 0) renderer.removeClass(FAILED_CLASS);
}
