import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import type { EditorReloader } from "./EditorReloader";
import { OpenFile } from "./OpenFile";

/** A file that is open in this tab in a text editor or a viewer, and not as a notebook. */
export class OpenEditor {
  /** The text before and after the edits that Paddock, and not the user, has saved. */
  savedEdits: { base: string; edited: string; wasReported?: boolean } | null = null;
  /** A picture or another binary file is not. */
  readonly isText: boolean;
  private readonly file: OpenFile;
  private base: string;
  private isSaving = false;
  private reloader: EditorReloader | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly context: DocumentRegistry.Context,
    private readonly contents: Contents.IManager,
  ) {
    this.file = new OpenFile(context, contents);
    this.isText = context.contentsModel?.format === "text";
    const { model } = context;
    this.base = model.toString();
    model.stateChanged.connect((_, { name }) => {
      if (name === "dirty" && !model.dirty) this.base = model.toString();
    });
    context.saveState.connect((_, state) => {
      if (state === "completed" && !this.isSaving) this.savedEdits = null;
    });
  }

  /** Saves the user's edits, unless that would overwrite a change on disk or undo a deletion. */
  save(): Promise<void> {
    return this.runInOrder(async () => {
      const file = await this.file.onDisk(true);
      const { model } = this.context;
      if (this.context.isDisposed || !model.dirty || !file?.writable) return;
      if (this.file.differs(file)) return this.update(file);
      // Edits that were saved earlier still count, unless the file has been reloaded since.
      const earlier = this.savedEdits?.wasReported ? null : this.savedEdits;
      const edits = { base: earlier?.base ?? this.base, edited: model.toString() };
      this.isSaving = true;
      try {
        await this.context.save();
      } finally {
        this.isSaving = false;
      }
      if (this.isText) this.savedEdits = edits;
    });
  }

  /** Reloads the file if it changed. If that would lose unsaved edits, it warns instead. */
  checkFile(): void {
    void this.runInOrder(async () => {
      // Hashing reads the whole file, so the modification time is compared first.
      let file = await this.file.onDisk(false);
      if (file && this.file.differs(file)) file = await this.file.onDisk(true);
      if (!file || this.context.isDisposed) return;
      if (this.file.differs(file)) await this.update(file);
      else this.reloader?.dismissWarning();
    });
  }

  runInOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch((error) => console.warn("Paddock:", error));
    return result;
  }

  private async update(file: Contents.IModel): Promise<void> {
    const { EditorReloader } = await import("./EditorReloader");
    this.reloader ??= new EditorReloader(this, this.contents);
    await this.reloader.update(file);
  }
}
