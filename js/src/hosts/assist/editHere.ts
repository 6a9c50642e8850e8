import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { Cell } from "@jupyterlab/cells";
import type { NotebookMode, NotebookPanel } from "@jupyterlab/notebook";
import { returnToCell } from "./cellText";
import { EditSession } from "./EditSession";

const sessions = new Map<string, EditSession>();

/**
 * Opens the cell's prompt, or goes back to it. `mode` is the one that the user was in, and `keys`
 * holds what they typed while this loaded.
 */
export async function editHere(
  app: JupyterFrontEnd,
  panel: NotebookPanel,
  cell: Cell | null,
  mode: NotebookMode,
  keys: HTMLInputElement,
): Promise<void> {
  if (!cell || cell.isDisposed) return;
  if (cell.readOnly || panel.context.model.readOnly) {
    Notification.info("This cell is read-only.", { autoClose: 5000 });
    returnToCell(panel, cell, mode);
    return;
  }
  const key = `${panel.id}/${cell.model.id}`;
  const session =
    sessions.get(key) ?? new EditSession(app, panel, cell, () => sessions.delete(key));
  sessions.set(key, session);
  // In a long notebook, a cell that is out of view is not in the page.
  if (!cell.inViewport) await panel.content.scrollToCell(cell);
  await cell.ready;
  session.focus(mode, keys.value);
}
