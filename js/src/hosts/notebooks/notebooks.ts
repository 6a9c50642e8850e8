// Adds Paddock to every notebook that Lab opens.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { Cell } from "@jupyterlab/cells";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { MountedPanel } from "../../client/host";
import { chatIcon, checkIcon } from "../icons";
import { failureOf } from "./cells";
import { isLocalNotebook } from "./local";
import type { NotebookLink } from "./NotebookLink";
import styles from "./notebooks.css";
import { addOutputBars } from "./outputBars";

const ASK = "paddock:ask-about-cell";
const CHECK = "paddock:check-from-top";
const REPORT = "paddock:share-as-report";
const NEXT_CHANGE = "paddock:next-changed-cell";
const PREVIOUS_CHANGE = "paddock:previous-changed-cell";
const COMMANDS = [ASK, CHECK, REPORT, NEXT_CHANGE, PREVIOUS_CHANGE];
const NO_ARGUMENTS = { args: { type: "object", properties: {} } };
const FAILURE_CHARACTERS = 300;

/** `showSidebar` opens the sidebar, and resolves to its panel once that has loaded. */
export function addToNotebooks(
  app: JupyterFrontEnd,
  link: NotebookLink,
  tracker: INotebookTracker,
  palette: ICommandPalette | null,
  showSidebar: () => Promise<MountedPanel | null>,
): void {
  document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

  const ask = async (text?: string) => (await showSidebar())?.askAboutFocus(text);
  const fix = (panel: NotebookPanel, cell: Cell) => {
    app.shell.activateById(panel.id);
    panel.content.deselectAll();
    panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
    const failure = failureOf(cell.model)?.slice(0, FAILURE_CHARACTERS).toWellFormed();
    void ask(`Fix this cell. It fails with ${failure}`);
  };

  const attach = async (panel: NotebookPanel) => {
    await panel.context.ready;
    if (panel.isDisposed || !isLocalNotebook(app, panel)) return;
    const notebook = link.register(panel.context);
    addOutputBars(panel, (cell) => fix(panel, cell));
    const loadMarks = async () => {
      if (notebook.marks.length === 0) return;
      notebook.marksChanged.disconnect(loadMarks, panel);
      const { ChangeMarks } = await import("./marks/ChangeMarks");
      if (!panel.isDisposed) new ChangeMarks(panel, notebook, link, showSidebar);
    };
    notebook.marksChanged.connect(loadMarks, panel);
    void loadMarks();
  };
  tracker.forEach(attach);
  tracker.widgetAdded.connect((_, panel) => attach(panel));

  const common = {
    describedBy: NO_ARGUMENTS,
    isEnabled: () => isLocalNotebook(app, tracker.currentWidget),
  };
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
      if (!isLocalNotebook(app, panel)) return;
      const { checkFromTop } = await import("./check");
      await checkFromTop(panel, link, (text) => {
        app.shell.activateById(panel.id);
        if (text) void ask(text);
      });
    },
  });
  app.commands.addCommand(REPORT, {
    ...common,
    label: "Share as a Report…",
    caption: "Write the notebook as one HTML file, with its code folded away",
    async execute() {
      const panel = tracker.currentWidget;
      if (isLocalNotebook(app, panel)) await (await import("./report")).shareAsReport(app, panel);
    },
  });
  const addJump = (command: string, label: string, step: 1 | -1) =>
    app.commands.addCommand(command, {
      ...common,
      label,
      async execute() {
        const panel = tracker.currentWidget;
        if (!isLocalNotebook(app, panel)) return;
        await (await import("./marks/goToChange")).goToChange(app, panel, link, step);
      },
    });
  addJump(NEXT_CHANGE, "Go to Next Changed Cell", 1);
  addJump(PREVIOUS_CHANGE, "Go to Previous Changed Cell", -1);
  tracker.currentChanged.connect(() => {
    for (const command of COMMANDS) app.commands.notifyCommandChanged(command);
  });
  for (const command of COMMANDS) palette?.addItem({ command, category: "Paddock" });
}
