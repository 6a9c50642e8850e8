import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { MessageLoop } from "@lumino/messaging";
import { Signal } from "@lumino/signaling";
import { RESULTS_CHANGED } from "../../../client/evidence";
import { messageOf, resultsApi } from "../../../client/http";
import { isCode } from "../cells";
import type { OpenNotebook } from "../OpenNotebook";
import { type ChangeListener, watchChanges } from "./changes";
import { checksumOf } from "./checksum";
import type { CellLook, Knowledge, ShownCell } from "./summary";

const DEBOUNCE_MS = 350;
const SLOW_MS = 2000;
const OTHER_COPY =
  "The server is reading another copy of this notebook, probably in another browser tab. " +
  "Save and close that one, and then reload this one from disk.";

/** What the server says about the cells of one open notebook. All its views share this. */
export class NotebookStates implements ChangeListener {
  readonly changed = new Signal<this, void>(this);
  isEnabled = false;
  knowledge: Knowledge = { type: "waiting" };
  /** The last known state of each code cell. */
  cells = new Map<ICellModel, ShownCell>();
  /** Whether this tab waits for Run stale cells to end. */
  isRunningHere = false;
  /** The notification that says why the last Run stale cells failed. */
  failureNotice: string | null = null;
  private readonly views = new Set<NotebookPanel>();
  private timer = 0;
  private needsRefresh = false;
  private isFetching = false;
  private haveOutputsChanged = false;
  // Counts the times that everything was forgotten, so that an earlier request's reply is dropped.
  private generation = 0;

  constructor(private readonly notebook: OpenNotebook) {
    watchChanges(notebook, this);
  }

  get path(): string {
    return this.notebook.context.localPath;
  }

  addView(panel: NotebookPanel): void {
    this.views.add(panel);
    panel.disposed.connect(() => this.views.delete(panel));
    MessageLoop.installMessageHook(panel, (_, { type }) => {
      if (type === "after-show" || type === "after-attach") this.statesMayHaveChanged();
      return true;
    });
    // The user may come back from changing a file in a terminal.
    panel.node.addEventListener("focusin", ({ relatedTarget }) => {
      if (!panel.node.contains(relatedTarget as Node | null)) this.statesMayHaveChanged();
    });
    this.statesMayHaveChanged();
  }

  setEnabled(isEnabled: boolean): void {
    if (isEnabled === this.isEnabled) return;
    this.isEnabled = isEnabled;
    this.forget();
    this.statesMayHaveChanged();
  }

  setRunningHere(isRunning: boolean): void {
    this.isRunningHere = isRunning;
    this.changed.emit();
    if (!isRunning) this.statesMayHaveChanged();
  }

  statesMayHaveChanged(): void {
    this.needsRefresh = true;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.catchUp(), DEBOUNCE_MS);
  }

  outputsChanged(): void {
    this.haveOutputsChanged = true;
    this.timer ||= window.setTimeout(() => this.catchUp(), DEBOUNCE_MS);
  }

  kernelChanged(): void {
    this.forget();
    this.statesMayHaveChanged();
  }

  private get isInView(): boolean {
    return !document.hidden && [...this.views].some((panel) => panel.isVisible);
  }

  private async catchUp(): Promise<void> {
    this.timer = 0;
    if (this.isFetching || this.notebook.context.isDisposed) return;
    const { needsRefresh, haveOutputsChanged } = this;
    this.needsRefresh = this.haveOutputsChanged = false;
    const before = JSON.stringify(this.knowledge);
    const canFetch = this.isEnabled && this.isInView;
    if (needsRefresh && canFetch) await this.refresh();
    // It is fetched when the notebook is shown again. Until then, nothing old may be on display.
    else if (needsRefresh) this.setKnowledge({ type: "waiting" });

    const mayDiffer = canFetch ? JSON.stringify(this.knowledge) !== before : needsRefresh;
    if (haveOutputsChanged || mayDiffer) {
      dispatchEvent(new CustomEvent(RESULTS_CHANGED, { detail: { path: this.path } }));
    }
    if (!this.timer && (this.needsRefresh || this.haveOutputsChanged)) await this.catchUp();
  }

  private async refresh(): Promise<void> {
    const { generation } = this;
    const models = [...this.notebook.context.model.cells].filter(isCode);
    const contents = models.map(contentOf);
    const looks = models.map(lookOf);
    const slow = setTimeout(() => this.setKnowledge({ type: "waiting" }), SLOW_MS);
    this.isFetching = true;
    const status = await resultsApi.status(this.path).catch(messageOf);
    this.isFetching = false;
    clearTimeout(slow);
    if (generation !== this.generation) return;

    if (typeof status === "string") {
      this.forget({ type: "failed", message: status });
    } else if (status.checksum === checksumOf(contents)) {
      // Cells are matched by their place, because an old notebook's ids differ on the server.
      const cells = status.cells.map((cell, index) => ({
        ...cell,
        ...(looks[index] as CellLook),
      }));
      this.cells = new Map(cells.map((cell, index) => [models[index] as ICellModel, cell]));
      this.setKnowledge({ ...status, type: "known", cells });
      if (status.is_running_stale) this.watchForEndOfRun();
    } else if (this.needsRefresh) {
      // The notebook changed while the server was reading it, and another request follows.
      this.setKnowledge({ type: "waiting" });
    } else {
      this.forget({ type: "failed", message: OTHER_COPY });
    }
  }

  /** A run that another page started may end with no message from the kernel, after its save. */
  private watchForEndOfRun(): void {
    const isBusy = this.notebook.context.sessionContext.session?.kernel?.status === "busy";
    if (!this.isRunningHere && !isBusy) this.statesMayHaveChanged();
  }

  private forget(knowledge: Knowledge = { type: "waiting" }): void {
    this.generation += 1;
    this.cells = new Map();
    this.setKnowledge(knowledge);
  }

  private setKnowledge(knowledge: Knowledge): void {
    this.knowledge = knowledge;
    this.changed.emit();
  }
}

function contentOf({ executionCount, sharedModel }: ICodeCellModel) {
  return { count: executionCount, source: sharedModel.getSource() };
}

function lookOf(cell: ICodeCellModel): CellLook {
  return {
    isBlank: !cell.sharedModel.getSource().trim(),
    isRunning: cell.executionState === "running",
    looksRun: cell.executionCount !== null || cell.outputs.length > 0,
  };
}
