// Adds Paddock to every notebook that Lab opens.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { Cell } from "@jupyterlab/cells";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { MountedPanel } from "../../client/host";
import { chatIcon, checkIcon } from "../icons";
import { CellBars } from "./CellBars";
import { failureOf } from "./cells";
import { checkFromTop } from "./check";
import { NotebookLink } from "./NotebookLink";
import styles from "./notebooks.css";

const ASK = "paddock:ask-about-cell";
const CHECK = "paddock:check-from-top";
const NO_ARGUMENTS = { args: { type: "object", properties: {} } };
const FAILURE_CHARACTERS = 300;

/** `showSidebar` gives the panel once it has loaded. */
export function addToNotebooks(
  app: JupyterFrontEnd,
  tracker: INotebookTracker,
  palette: ICommandPalette | null,
  showSidebar: () => Promise<MountedPanel | null>,
): void {
  const { contents } = app.serviceManager;
  const link = new NotebookLink(contents);
  document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

  // A notebook on another drive, such as a bucket, is not a file that the server could work on.
  const isOurs = (panel: NotebookPanel | null): panel is NotebookPanel =>
    panel !== null && ["", "RTC"].includes(contents.driveName(panel.context.path));

  const ask = async (text?: string) => (await showSidebar())?.askAboutFocus(text);
  const fix = (panel: NotebookPanel, cell: Cell) => {
    app.shell.activateById(panel.id);
    panel.content.deselectAll();
    panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
    const failure = failureOf(cell.model)?.slice(0, FAILURE_CHARACTERS).toWellFormed();
    void ask(`Fix this cell. It fails with ${failure}`);
  };

  const adopt = async (panel: NotebookPanel) => {
    await panel.context.ready;
    if (panel.isDisposed || !isOurs(panel)) return;
    const notebook = link.hold(panel.context);
    new CellBars(panel, notebook, {
      drop: (marks) => link.dropMarks(notebook, marks),
      fix: (cell) => fix(panel, cell),
      showTurn: async ({ chat_id, message_id, seq }) =>
        (await showSidebar())?.openChat(chat_id, { messageId: message_id, seq }),
    });
  };
  tracker.forEach(adopt);
  tracker.widgetAdded.connect((_, panel) => adopt(panel));

  const common = { describedBy: NO_ARGUMENTS, isEnabled: () => isOurs(tracker.currentWidget) };
  app.commands.addCommand(ASK, {
    ...common,
    label: "Ask Paddock About This Cell",
    caption: "Ask Paddock",
    icon: ({ toolbar }) => (toolbar ? chatIcon : undefined),
    execute: () => ask(),
  });
  app.commands.addCommand(CHECK, {
    ...common,
    label: "Check from the Top",
    caption: "Check from the top: run a copy in a fresh kernel",
    icon: ({ toolbar }) => (toolbar ? checkIcon : undefined),
    async execute() {
      const panel = tracker.currentWidget;
      if (!isOurs(panel)) return;
      await checkFromTop(panel, link, (text) => {
        app.shell.activateById(panel.id);
        if (text) void ask(text);
      });
    },
  });
  tracker.currentChanged.connect(() => {
    for (const command of [ASK, CHECK]) app.commands.notifyCommandChanged(command);
  });
  for (const command of [ASK, CHECK]) palette?.addItem({ command, category: "Paddock" });
}
