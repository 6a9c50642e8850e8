import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { NotebookLink } from "../NotebookLink";
import { markedCells } from "./markedCells";

const NOTICE_MS = 3000;

/** Selects the nearest changed cell after or before the active one, going round at the ends. */
export async function goToChange(
  app: JupyterFrontEnd,
  panel: NotebookPanel,
  link: NotebookLink,
  step: 1 | -1,
): Promise<void> {
  await panel.context.ready;
  const { content } = panel;
  const marked = markedCells(link.register(panel.context)).filter(({ isUndone }) => !isUndone);
  const changed = new Set(marked.map(({ cell }) => cell));
  const indices = content.widgets.flatMap(({ model }, index) => (changed.has(model) ? index : []));
  if (step < 0) indices.reverse();
  const index = indices.find((other) => (other - content.activeCellIndex) * step > 0) ?? indices[0];
  if (index === undefined) {
    const message = `No cell of ${panel.title.label} is marked as changed by Paddock.`;
    Notification.info(message, { autoClose: NOTICE_MS });
    return;
  }
  content.mode = "command";
  content.deselectAll();
  content.activeCellIndex = index;
  app.shell.activateById(panel.id);
  // Lab rejects this if the next jump comes before this one has ended.
  await content.scrollToItem(index, "center").catch(() => {});
  await NotebookActions.focusActiveCell(content, { waitUntilReady: true, preventScroll: true });
}
