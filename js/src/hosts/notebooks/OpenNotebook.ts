import { Notification } from "@jupyterlab/apputils";
import type { ICellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";
import type { Contents } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";
import type * as wire from "../../protocol/generated";
import {
  asOneUndoStep,
  contentOf,
  isCode,
  isTrusted,
  setOutputs,
  setSource,
  setTrust,
} from "./cells";
import { FileSync, type NotebookContext } from "./FileSync";

export type Answer = Omit<wire.TabAnswer, "type" | "id">;

// All notebooks share this counter, so that a reopened notebook never repeats a version.
let lastVersion = 0;

const SAVE_DELAY_MS = 1500;

/**
 * A notebook that is open in this tab. The server's tools read and change it through this class.
 */
export class OpenNotebook {
  marks: wire.Mark[] = [];
  readonly marksChanged = new Signal<this, void>(this);
  /** Fires soon after the user edits the notebook while one of the agent's cells runs. */
  readonly needsSave = new Signal<this, void>(this);
  /** Fires when files in the notebook's folder may have changed, as after an agent's turn. */
  readonly folderChanged = new Signal<this, void>(this);
  private saveTimer = 0;
  private isAgentChanging = false;
  private version = ++lastVersion;
  private written: string | null = null;
  private warning: { id: string; about: string } | null = null;
  private joining: Promise<void> | null = null;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly agentRuns = new Set<ICellModel>();
  private readonly file: FileSync;

  constructor(
    readonly context: NotebookContext,
    contents: Contents.IManager,
  ) {
    this.file = new FileSync(context, contents);
    context.model.cells.changed.connect(() => {
      this.version = ++lastVersion;
    });
    context.model.contentChanged.connect(() => this.scheduleSave());
    context.fileChanged.connect(() => this.dismissWarning());
    context.disposed.connect(() => this.dismissWarning());
  }

  answer(request: wire.ReadNotebook | wire.ChangeNotebook | wire.SaveNotebook): Promise<Answer> {
    return this.runInOrder(async () => {
      const needsFile = request.type === "read" ? !request.as_shown : request.type === "save";
      if (needsFile) await this.mergeFileIfChanged();
      if (this.context.isDisposed) return { stale: true };
      if (request.type === "read") {
        const { model } = this.context;
        const notebook = contentOf(model, request.whole);
        return { version: this.version, notebook, is_trusted: isTrusted(model) };
      }
      if (request.type === "change") {
        if (request.change.type === "kernel") {
          const { followKernel } = await import("./kernel");
          await followKernel(this.context, request.change);
          return {};
        }
        if (request.version !== this.version) return { stale: true };
        this.isAgentChanging = true;
        try {
          return { stale: !this.change(request.change) };
        } finally {
          this.isAgentChanging = false;
        }
      }
      const { model } = this.context;
      // Collaboration autosaves, but only after a second, and the tab may be closed by then.
      if (model.dirty || model.collaborative) await this.context.save();
      return {};
    });
  }

  /**
   * Updates the marks, and silently merges what Paddock's tools saved, such as through another tab.
   */
  applyAgentWork({ written, marks }: wire.AgentsWork): void {
    const isNew = written !== this.written;
    this.written = written;
    this.setMarks(marks);
    if (!isNew || written === this.context.contentsModel?.last_modified) return;
    void this.runInOrder(async () => {
      if ((await this.file.changedFile())?.last_modified === written) await this.mergeAgentWork();
    });
  }

  setMarks(marks: wire.Mark[]): void {
    this.marks = marks;
    this.marksChanged.emit();
  }

  /** Reloads the notebook if its file changed. If reloading would lose work, it warns instead. */
  checkFile(): void {
    this.folderChanged.emit();
    void this.runInOrder(async () => {
      const file = await this.file.changedFile();
      if (!file || this.context.isDisposed) return;
      if (file.last_modified === this.written) return this.mergeAgentWork();
      const { model, sessionContext } = this.context;
      const isRunning = sessionContext.session?.kernel?.status === "busy";
      if (!model.dirty && !isRunning && (await this.file.isReadable()))
        return this.context.revert();
      if (model.dirty) this.warn(file, "has unsaved edits");
      else if (isRunning) this.warn(file, "is running");
      else this.warn(file, "");
    });
  }

  /** Marks the agent's running cells as idle, for when their results will not come to this tab. */
  clearAgentRuns(): void {
    for (const cell of this.agentRuns) {
      if (isCode(cell) && !cell.isDisposed) cell.executionState = "idle";
    }
    this.agentRuns.clear();
  }

  private get name(): string {
    return this.context.path.split("/").at(-1) ?? "";
  }

  /** If the page closes during a run, the run goes on in the file, so the edits must be in it. */
  private scheduleSave(): void {
    if (this.isAgentChanging || this.agentRuns.size === 0) return;
    this.saveTimer ||= window.setTimeout(() => {
      this.saveTimer = 0;
      if (!this.context.isDisposed) this.needsSave.emit();
    }, SAVE_DELAY_MS);
  }

  private runInOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch((error) => console.warn("Paddock:", error));
    return result;
  }

  private async mergeFileIfChanged(): Promise<void> {
    const file = await this.file.changedFile();
    if (!file) return;
    await (file.last_modified === this.written ? this.mergeAgentWork() : this.merge(true));
  }

  /** The agent saved the file without this tab, so any run that began here goes on elsewhere. */
  private mergeAgentWork(): Promise<void> {
    this.clearAgentRuns();
    return this.merge(false);
  }

  private async merge(shouldNotify: boolean): Promise<void> {
    const duplicated = await this.file.merge(
      (cell) => isCode(cell) && cell.executionState === "running" && !this.agentRuns.has(cell),
    );
    if (duplicated > 0) {
      const message = `${this.name}: a cell that changed both here and on disk is now there twice.`;
      Notification.warning(message, { autoClose: false });
    } else if (shouldNotify) {
      Notification.info(`${this.name} now has the changes from disk, beside your own.`, {
        autoClose: 5000,
      });
    }
  }

  /** `reason` says why the file was not reloaded. It is empty if the file cannot be read. */
  private warn(file: Contents.IModel, reason: string): void {
    if (this.warning?.about === file.last_modified) return;
    this.dismissWarning();
    const callback = () =>
      void this.runInOrder(() => this.mergeFileIfChanged()).catch((error) =>
        Notification.error(`${this.name} cannot be merged: ${error.message}`, { autoClose: false }),
      );
    const message = reason
      ? `${this.name} changed on disk. It ${reason} here, so it was not reloaded.`
      : `${this.name} is damaged on disk. Save it to put this copy in its place.`;
    const actions = reason ? [{ label: "Merge", callback }] : [];
    const id = Notification.warning(message, { autoClose: false, actions });
    this.warning = { id, about: file.last_modified };
  }

  private dismissWarning(): void {
    if (this.warning) Notification.dismiss(this.warning.id);
    this.warning = null;
  }

  /** Applies a change. Returns false if the cell's source differs from what the server read. */
  private change(change: Exclude<wire.ChangeNotebook["change"], wire.SetKernel>): boolean {
    const { model } = this.context;
    const { sharedModel } = model;
    const { index } = change;
    const source = () => model.cells.get(index).sharedModel.getSource();
    if ("expected" in change && change.expected !== source().toWellFormed()) return false;
    switch (change.type) {
      case "insert": {
        const { cell_id: id, cell_type, source } = change;
        const metadata = cell_type === "code" ? { trusted: isTrusted(model) } : {};
        asOneUndoStep(sharedModel, () =>
          sharedModel.insertCell(index, { id, cell_type, source, metadata }),
        );
        break;
      }
      case "edit":
        setSource(model.cells.get(index), change.source);
        break;
      case "move":
        asOneUndoStep(sharedModel, () => sharedModel.moveCell(index, change.to));
        break;
      case "delete":
        asOneUndoStep(sharedModel, () => sharedModel.deleteCell(index));
        break;
      case "outputs":
        this.showRun(model.cells.get(index), change);
    }
    if (!model.collaborative) model.dirty = true;
    return true;
  }

  private joinKernel(): void {
    this.joining ??= import("./kernel")
      .then(({ joinKernel }) => joinKernel(this.context))
      .catch((error) => console.warn("Paddock:", error))
      .finally(() => {
        this.joining = null;
      });
  }

  private showRun(cell: ICellModel, { outputs, execution_count, running }: wire.SetOutputs): void {
    if (!isCode(cell)) return;
    if (this.context.sessionContext.hasNoKernel) this.joinKernel();
    // Lab trusts a cell that it runs, and draws widgets and charts only in trusted cells.
    setTrust(cell, true);
    setOutputs(cell, outputs as IOutput[]);
    cell.executionCount = execution_count;
    // Set this only once per run, because Lab records the current source as the code that ran.
    if (!this.agentRuns.has(cell)) cell.executionState = "running";
    this.agentRuns.add(cell);
    if (running) return;
    this.agentRuns.delete(cell);
    cell.executionState = "idle";
  }
}
