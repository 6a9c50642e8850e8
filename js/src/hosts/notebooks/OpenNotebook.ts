import { Notification } from "@jupyterlab/apputils";
import type { ICellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";
import type { Contents } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";
import type * as wire from "../../protocol/generated";
import { asOneStep, contentOf, isCode, isTrusted, setOutputs, setSource } from "./cells";
import { FileSync, type NotebookContext } from "./FileSync";

export type Answer = Omit<wire.TabAnswer, "type" | "id">;

// One count for all notebooks, so that one that is closed and opened again has a new version.
let lastVersion = 0;

/** A notebook that is open in this tab, as the server's tools work on it. */
export class OpenNotebook {
  marks: wire.Mark[] = [];
  readonly marksChanged = new Signal<this, void>(this);
  private version = ++lastVersion;
  private written: string | null = null;
  private warning: { id: string; about: string } | null = null;
  private line: Promise<unknown> = Promise.resolve();
  private readonly agentsRuns = new Set<ICellModel>();
  private readonly file: FileSync;

  constructor(
    readonly context: NotebookContext,
    contents: Contents.IManager,
  ) {
    this.file = new FileSync(context, contents);
    context.model.cells.changed.connect(() => {
      this.version = ++lastVersion;
    });
    context.fileChanged.connect(() => this.withdrawWarning());
    context.disposed.connect(() => this.withdrawWarning());
  }

  answer(request: wire.ReadNotebook | wire.ChangeNotebook | wire.SaveNotebook): Promise<Answer> {
    return this.inOrder(async () => {
      if (request.type !== "change") await this.takeInFile();
      if (this.context.isDisposed) return { stale: true };
      if (request.type === "read") {
        return { version: this.version, notebook: contentOf(this.context.model, request.whole) };
      }
      if (request.type === "change") {
        return { stale: request.version !== this.version || !this.change(request.change) };
      }
      const { model } = this.context;
      // Collaboration saves by itself, but a second later, when the tab may have closed.
      if (model.dirty || model.collaborative) await this.context.save();
      return {};
    });
  }

  /** What Paddock's own tools saved, as through another tab, is taken in without a word. */
  noteWork({ written, marks }: wire.AgentsWork): void {
    const isNew = written !== this.written;
    this.written = written;
    this.setMarks(marks);
    if (!isNew || written === this.context.contentsModel?.last_modified) return;
    void this.inOrder(async () => {
      if ((await this.file.changedFile())?.last_modified === written) await this.merge(false);
    });
  }

  setMarks(marks: wire.Mark[]): void {
    this.marks = marks;
    this.marksChanged.emit();
  }

  /** A file that something else changed is loaded again, unless that would lose anything. */
  look(): void {
    void this.inOrder(async () => {
      const file = await this.file.changedFile();
      if (!file || this.context.isDisposed) return;
      if (file.last_modified === this.written) return this.merge(false);
      const { model, sessionContext } = this.context;
      const isRunning = sessionContext.session?.kernel?.status === "busy";
      if (!model.dirty && !isRunning && (await this.file.isReadable()))
        return this.context.revert();
      this.warn(file, model.dirty ? "has unsaved edits" : isRunning ? "is running" : "");
    });
  }

  /** Without the server, the end of a run would never be heard of. */
  forgetRuns(): void {
    for (const cell of this.agentsRuns) {
      if (isCode(cell) && !cell.isDisposed) cell.executionState = "idle";
    }
    this.agentsRuns.clear();
  }

  private get name(): string {
    return this.context.path.split("/").at(-1) ?? "";
  }

  private inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.line.then(work);
    this.line = result.catch((error) => console.warn("Paddock:", error));
    return result;
  }

  private async takeInFile(): Promise<void> {
    const file = await this.file.changedFile();
    if (file) await this.merge(file.last_modified !== this.written);
  }

  private async merge(isNews: boolean): Promise<void> {
    const doubled = await this.file.merge(
      (cell) => isCode(cell) && cell.executionState === "running" && !this.agentsRuns.has(cell),
    );
    if (doubled > 0) {
      const message = `${this.name}: a cell that changed both here and on disk is now there twice.`;
      Notification.warning(message, { autoClose: false });
    } else if (isNews) {
      Notification.info(`${this.name} now has the changes from disk, beside your own.`, {
        autoClose: 5000,
      });
    }
  }

  private warn(file: Contents.IModel, reason: string): void {
    if (this.warning?.about === file.last_modified) return;
    this.withdrawWarning();
    const callback = () =>
      void this.inOrder(() => this.takeInFile()).catch((error) =>
        Notification.error(`${this.name} cannot be merged: ${error.message}`, { autoClose: false }),
      );
    const message = reason
      ? `${this.name} changed on disk. It ${reason} here, so it was not reloaded.`
      : `${this.name} is damaged on disk. Save it to put this copy in its place.`;
    const actions = reason ? [{ label: "Merge", callback }] : [];
    const id = Notification.warning(message, { autoClose: false, actions });
    this.warning = { id, about: file.last_modified };
  }

  private withdrawWarning(): void {
    if (this.warning) Notification.dismiss(this.warning.id);
    this.warning = null;
  }

  /** False if the cell is not as the server read it. */
  private change(change: wire.ChangeNotebook["change"]): boolean {
    const { model } = this.context;
    const { sharedModel } = model;
    const { index } = change;
    const source = () => model.cells.get(index).sharedModel.getSource();
    if ("expected" in change && change.expected !== source().toWellFormed()) return false;
    switch (change.type) {
      case "insert": {
        const { cell_id: id, cell_type, source } = change;
        const metadata = cell_type === "code" ? { trusted: isTrusted(model) } : {};
        asOneStep(sharedModel, () =>
          sharedModel.insertCell(index, { id, cell_type, source, metadata }),
        );
        break;
      }
      case "edit":
        setSource(model.cells.get(index), change.source);
        break;
      case "move":
        asOneStep(sharedModel, () => sharedModel.moveCell(index, change.to));
        break;
      case "delete":
        asOneStep(sharedModel, () => sharedModel.deleteCell(index));
        break;
      case "outputs":
        this.showRun(model.cells.get(index), change);
    }
    if (!model.collaborative) model.dirty = true;
    return true;
  }

  private showRun(cell: ICellModel, { outputs, execution_count, running }: wire.SetOutputs): void {
    if (!isCode(cell)) return;
    setOutputs(cell, outputs as IOutput[]);
    cell.executionCount = execution_count;
    // Lab takes the source at this step as the one that ran.
    if (!this.agentsRuns.has(cell)) cell.executionState = "running";
    this.agentsRuns.add(cell);
    if (running) return;
    this.agentsRuns.delete(cell);
    cell.executionState = "idle";
  }
}
