import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { ISettingRegistry } from "@jupyterlab/settingregistry";
import { MarkdownEvidence } from "../evidence/MarkdownEvidence";
import type { NotebookContext } from "../FileSync";
import { isLocalNotebook } from "../local";
import type { NotebookLink } from "../NotebookLink";
import { RestoreBar } from "../restore/RestoreBar";
import restoreStyles from "../restore/restore.css";
import { addCompareButton } from "../variants/CompareButton";
import { NotebookStates } from "./NotebookStates";
import { runStale } from "./runStale";
import { StateMarks } from "./StateMarks";
import { StateToolbar } from "./StateToolbar";
import styles from "./states.css";

const SETTING = "showStaleCellMarks";

/** Shows the cell states in every notebook of this tab, unless the user's setting hides them. */
export class CellStates {
  isShown = true;
  private readonly notebooks = new Map<NotebookContext, NotebookStates>();

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly link: NotebookLink,
    tracker: INotebookTracker,
    private readonly settings: ISettingRegistry.ISettings | undefined,
  ) {
    const textContent = styles + restoreStyles;
    document.head.append(Object.assign(document.createElement("style"), { textContent }));
    const followSetting = () => this.show(settings?.get(SETTING).composite !== false);
    settings?.changed.connect(followSetting);
    followSetting();
    tracker.forEach((panel) => void this.attach(panel));
    tracker.widgetAdded.connect((_, panel) => this.attach(panel));
    // A cell may have read or imported the file.
    app.serviceManager.contents.fileChanged.connect((_, { newValue }) => {
      if (newValue?.type === "notebook") return;
      for (const states of this.notebooks.values()) states.statesMayHaveChanged();
    });
  }

  async setShown(isShown: boolean): Promise<void> {
    this.show(isShown);
    await this.settings?.set(SETTING, isShown);
  }

  async runStale(panel: NotebookPanel): Promise<void> {
    await panel.context.ready;
    await runStale(this.app, panel, this.statesOf(panel.context));
  }

  private show(isShown: boolean): void {
    this.isShown = isShown;
    for (const states of this.notebooks.values()) states.setEnabled(isShown);
  }

  private async attach(panel: NotebookPanel): Promise<void> {
    await panel.context.ready;
    if (panel.isDisposed || !isLocalNotebook(this.app, panel)) return;
    const states = this.statesOf(panel.context);
    new StateMarks(panel, states);
    new StateToolbar(panel, states, () => void this.runStale(panel));
    new RestoreBar(panel, states, (names) => void runStale(this.app, panel, states, names));
    new MarkdownEvidence(this.app, panel, states);
    addCompareButton(this.app, panel);
    states.addView(panel);
  }

  private statesOf(context: NotebookContext): NotebookStates {
    const known = this.notebooks.get(context);
    if (known) return known;
    const states = new NotebookStates(this.link.register(context));
    states.setEnabled(this.isShown);
    this.notebooks.set(context, states);
    context.disposed.connect(() => this.notebooks.delete(context));
    return states;
  }
}
