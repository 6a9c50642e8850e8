import type { ICellModel } from "@jupyterlab/cells";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { ICell } from "@jupyterlab/nbformat";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { isCode } from "./cells";
import type { CellState, Metadata } from "./merge";
import { OpenFile } from "./OpenFile";

export type NotebookContext = DocumentRegistry.IContext<INotebookModel>;

/** `json` is set only for cells that were read from the file. */
export type Cell = CellState & { json?: ICell };

export interface NotebookState {
  cells: Cell[];
  metadata: Metadata;
}

/** Remembers an open notebook as it last matched its file, as the base for a three-way merge. */
export class FileSync {
  private base: NotebookState;
  private readonly file: OpenFile;

  constructor(
    private readonly context: NotebookContext,
    private readonly contents: Contents.IManager,
  ) {
    this.base = this.state();
    let sent: typeof this.base | null = null;
    const save = context.save.bind(context);
    context.save = () => {
      sent = this.state();
      return save().finally(() => {
        sent = null;
      });
    };
    this.file = new OpenFile(context, contents);
    context.fileChanged.connect(() => {
      // After a save, the base is what was sent, without anything typed meanwhile. Otherwise the
      // base moves only if the model is clean, which means that the file was just loaded.
      if (sent) this.base = sent;
      else if (!context.model.dirty) this.base = this.state();
    });
  }

  /** Returns the file's metadata if the file changed since this tab loaded or saved it. */
  async changedFile(): Promise<Contents.IModel | null> {
    // Real-time collaboration keeps the notebook and its file in sync by itself.
    if (this.context.model.collaborative) return null;
    const file = await this.file.onDisk(true);
    return file && this.file.differs(file) ? file : null;
  }

  isReadable(): Promise<boolean> {
    return this.fetch().then(
      () => true,
      () => false,
    );
  }

  /**
   * Merges the file into the open notebook. Returns the number of cells that changed on both sides,
   * each of which now appears twice.
   */
  async merge(isRunByUser: (cell: ICellModel) => boolean): Promise<number> {
    const { mergeFile } = await import("./mergeFile");
    const file = await this.fetch();
    if (this.context.isDisposed) return 0;
    const { base, duplicated } = mergeFile(
      this.context,
      this.base,
      this.state(),
      file,
      isRunByUser,
    );
    this.base = base;
    return duplicated;
  }

  private fetch(): Promise<Contents.IModel> {
    return this.contents.get(this.context.path, { type: "notebook", content: true, hash: true });
  }

  private state(): NotebookState {
    const { cells, metadata } = this.context.model;
    const states = [...cells].map((cell) => ({
      id: cell.id,
      type: cell.type,
      source: cell.sharedModel.getSource(),
      count: isCode(cell) ? cell.executionCount : null,
      metadata: withoutTrust(cell.metadata),
    }));
    return { cells: states, metadata };
  }
}

export function withoutTrust({ trusted, ...metadata }: Metadata): Metadata {
  return metadata;
}
