// The notifications of the "Run stale cells" command. The server does the running.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { messageOf, resultsApi, UnreachableError } from "../../../client/http";
import type { NotebookStates } from "./NotebookStates";

const RESULT_MS = 5000;
const LOST = "The server did not answer. If it got the request, the cells go on running there.";

/** With `names`, it runs just the cells that make those variables. */
export async function runStale(
  app: JupyterFrontEnd,
  panel: NotebookPanel,
  states: NotebookStates,
  names?: string[],
): Promise<void> {
  if (states.isRunningHere) return;
  const name = panel.title.label;
  // The toolbar shows the progress, unless the marks are switched off.
  const progress = states.isEnabled
    ? null
    : Notification.emit(`Running the stale cells of ${name}…`, "in-progress", { autoClose: false });
  const fail = (message: string, actions: Notification.IAction[] = []) => {
    states.failureNotice = Notification.error(`${name}: ${message}`, { autoClose: false, actions });
  };
  if (states.failureNotice) Notification.dismiss(states.failureNotice);
  states.setRunningHere(true);
  try {
    const { summary, failed_cell_id } = await resultsApi.runStale(states.path, names);
    if (failed_cell_id === null) {
      Notification.info(`${name}: ${summary}`, { autoClose: RESULT_MS });
      return;
    }
    fail(summary, cellActions(app, panel, states, failed_cell_id));
  } catch (error) {
    fail(error instanceof UnreachableError ? LOST : messageOf(error));
  } finally {
    if (progress) Notification.dismiss(progress);
    states.setRunningHere(false);
  }
}

export function goToCell({ content }: NotebookPanel, index: number): void {
  content.deselectAll();
  content.activeCellIndex = index;
  void content.scrollToItem(index, "smart");
}

/** `id` is the server's id for the cell, which differs from Lab's in an old notebook. */
function cellActions(
  app: JupyterFrontEnd,
  panel: NotebookPanel,
  states: NotebookStates,
  id: string,
): Notification.IAction[] {
  const indexOfCell = () => {
    const cells = panel.isDisposed ? [] : panel.content.widgets;
    return cells.findIndex(({ model }) => (states.cells.get(model) ?? model).id === id);
  };
  const callback = () => {
    if (indexOfCell() < 0) return;
    app.shell.activateById(panel.id);
    goToCell(panel, indexOfCell());
  };
  return indexOfCell() < 0 ? [] : [{ label: "Go to the cell", callback }];
}
