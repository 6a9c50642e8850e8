// What may change a notebook's cell states. Nothing here polls.
import type { ICellModel } from "@jupyterlab/cells";
import type { KernelMessage } from "@jupyterlab/services";
import { isCode } from "../cells";
import type { OpenNotebook } from "../OpenNotebook";

export interface ChangeListener {
  statesMayHaveChanged(): void;
  outputsChanged(): void;
  /** The kernel restarted, ended or was replaced, so all that was known is now wrong. */
  kernelChanged(): void;
}

const NEW_LIFE = ["starting", "restarting", "autorestarting", "dead"];

/** Calls the listener until the notebook is closed. */
export function watchChanges(notebook: OpenNotebook, listener: ChangeListener): void {
  const { context } = notebook;
  const { model, sessionContext } = context;
  const changed = () => listener.statesMayHaveChanged();

  const watchCell = (cell: ICellModel) => {
    if (!isCode(cell)) return;
    cell.sharedModel.changed.connect((_, change) => {
      if (change.sourceChange || change.executionCountChange) changed();
      if (change.executionStateChange || change.metadataChange?.has("tags")) changed();
    });
    cell.outputs.changed.connect(() => {
      // A running cell may print for hours. The end of its run is reported below.
      if (cell.executionState !== "running") listener.outputsChanged();
    });
  };
  for (const cell of model.cells) watchCell(cell);
  model.cells.changed.connect((_, { newValues }) => {
    newValues.forEach(watchCell);
    listener.outputsChanged();
    changed();
  });

  // The server may get the kernel's history only after it has answered us. But since it asks for
  // the history when we ask it, following each of those requests could become a loop.
  let mayFollowHistory = true;
  // The kernel publishes these for every client: this tab, another one, a console or the agent.
  sessionContext.iopubMessage.connect((_, message) => {
    const ended = requestEndedBy(message);
    if (message.header.msg_type === "execute_input") {
      changed();
    } else if (ended === "execute_request") {
      mayFollowHistory = true;
      listener.outputsChanged();
      changed();
    } else if (ended === "history_request" && mayFollowHistory) {
      mayFollowHistory = false;
      changed();
    }
  });
  const kernelChanged = () => {
    mayFollowHistory = true;
    listener.kernelChanged();
  };
  sessionContext.kernelChanged.connect(kernelChanged);
  sessionContext.statusChanged.connect((_, status) => {
    if (NEW_LIFE.includes(status)) kernelChanged();
  });
  sessionContext.connectionStatusChanged.connect(changed);
  context.pathChanged.connect(changed);
  // The server sends the agent's marks after it saves, and whenever this tab connects to it or
  // gets the focus. From then on, it may be reading another copy of the notebook than before.
  notebook.marksChanged.connect(changed);
  notebook.folderChanged.connect(changed);

  document.addEventListener("visibilitychange", changed);
  context.disposed.connect(() => document.removeEventListener("visibilitychange", changed));
}

/** If the message says that the kernel is idle again, returns the type of the request it ended. */
function requestEndedBy(message: KernelMessage.IMessage): string | undefined {
  const { header, parent_header, content } = message as KernelMessage.IStatusMsg;
  const isIdle = header.msg_type === "status" && content.execution_state === "idle";
  return isIdle ? (parent_header as Partial<KernelMessage.IHeader>).msg_type : undefined;
}
