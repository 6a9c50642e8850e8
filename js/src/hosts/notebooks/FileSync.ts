import type { ICellModel } from "@jupyterlab/cells";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { ICell, INotebookContent, IOutput } from "@jupyterlab/nbformat";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { JSONExt, type PartialJSONObject } from "@lumino/coreutils";
import { distrust, isCode, setOutputs, setSource } from "./cells";
import { type CellState, type Merged, type Metadata, merge, mergeMetadata } from "./merge";

export type NotebookContext = DocumentRegistry.IContext<INotebookModel>;

/** A cell of the file has its `json`. */
type Cell = CellState & { json?: ICell };

// A save that meets a conflict waits for the user.
const SAVE_PATIENCE_MS = 3000;

/** Knows what an open notebook was when it last matched its file, and so can merge the two. */
export class FileSync {
  private base: { cells: Cell[]; metadata: Metadata };
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: NotebookContext,
    private readonly contents: Contents.IManager,
  ) {
    this.base = this.state();
    let sent: typeof this.base | null = null;
    // In Lab, a save that begins during another takes that one's file for a stranger's, and asks.
    const save = context.save.bind(context);
    const saveNow = () => {
      sent = this.state();
      return save().finally(() => {
        sent = null;
      });
    };
    context.save = () => {
      const saved = this.saving.then(saveNow);
      this.saving = saved.catch(() => {});
      return saved;
    };
    context.fileChanged.connect(() => {
      // Only a load leaves it clean. What the user typed during a save is not in the file.
      this.base = sent ?? (context.model.dirty ? this.base : this.state());
    });
  }

  /** The file, without its content, if it is no longer as this tab loaded or saved it. */
  async changedFile(): Promise<Contents.IModel | null> {
    // Collaboration keeps the two in step by itself.
    if (this.context.model.collaborative) return null;
    const { saving } = this;
    await Promise.race([saving, new Promise((resolve) => setTimeout(resolve, SAVE_PATIENCE_MS))]);
    const { path } = this.context;
    const file = await this.contents.get(path, { content: false, hash: true }).catch(() => null);
    if (saving !== this.saving) return this.changedFile();
    const known = this.context.contentsModel;
    const field = file?.hash && known?.hash ? "hash" : "last_modified";
    return file && file[field] !== known?.[field] ? file : null;
  }

  isReadable(): Promise<boolean> {
    return this.fetch().then(
      () => true,
      () => false,
    );
  }

  /** Returns how many cells both had changed, each of which is now there twice. */
  async merge(isUsersRun: (cell: ICellModel) => boolean): Promise<number> {
    const { model } = this.context;
    const file = await this.fetch();
    if (this.context.isDisposed) return 0;
    const content: INotebookContent = file.content;
    const theirs = { cells: content.cells.map(fileCell), metadata: content.metadata };
    const mine = this.state();
    const wasDirty = model.dirty;
    const merged = merge(this.base.cells, mine.cells, theirs.cells);

    const doubled = this.arrange(mine.cells, merged);
    for (const [index, cell] of merged.entries()) this.update(index, cell, isUsersRun);
    const metadata = mergeMetadata(this.base.metadata, mine.metadata, theirs.metadata);
    model.sharedModel.setMetadata(metadata as INotebookContent["metadata"]);

    // Lab has no public way to hear that the file's changes are in, and would ask before saving.
    (this.context as unknown as { _updateContentsModel(file: unknown): void })._updateContentsModel(
      file,
    );
    model.dirty = wasDirty;
    // An old file's cells have no ids, so they take those of their open copies.
    const shownAs = new Map(merged.map((cell, index) => [cell.theirs, model.cells.get(index).id]));
    const cells = theirs.cells.map((cell) => ({
      ...cell,
      id: cell.id ?? shownAs.get(cell),
      json: undefined,
    }));
    this.base = { cells, metadata: theirs.metadata };
    return doubled;
  }

  private fetch(): Promise<Contents.IModel> {
    return this.contents.get(this.context.path, { type: "notebook", content: true, hash: true });
  }

  /** Deletes, adds and moves cells, until they stand as in `merged`. */
  private arrange(before: Cell[], merged: Merged<Cell>[]): number {
    const { sharedModel } = this.context.model;
    const kept = new Set(merged.map((cell) => cell.mine));
    const ids = new Set(merged.map((cell) => cell.mine?.id ?? ""));
    for (const [index, cell] of [...before.entries()].reverse()) {
      if (!kept.has(cell)) sharedModel.deleteCell(index);
    }
    const shown = before.filter((cell) => kept.has(cell));
    let doubled = 0;
    for (const [index, { mine, theirs }] of merged.entries()) {
      if (mine && shown[index] !== mine) {
        const from = shown.indexOf(mine, index);
        sharedModel.moveCell(from, index);
        shown.splice(index, 0, ...shown.splice(from, 1));
      } else if (!mine && theirs?.json) {
        const isDouble = theirs.id !== undefined && ids.has(theirs.id);
        sharedModel.insertCell(index, {
          ...theirs.json,
          id: isDouble ? undefined : theirs.id,
        } as ICell);
        shown.splice(index, 0, theirs);
        doubled += Number(isDouble);
      }
    }
    return doubled;
  }

  private update(index: number, merged: Merged<Cell>, isUsersRun: (cell: ICellModel) => boolean) {
    const { mine, theirs, takesSource, takesOutputs, metadata } = merged;
    const { cells, sharedModel } = this.context.model;
    const cell = cells.get(index);
    if (!mine || !theirs?.json) return;
    if (takesSource && (theirs.type !== mine.type || theirs.json.attachments)) {
      sharedModel.deleteCell(index);
      sharedModel.insertCell(index, theirs.json);
      return;
    }
    if (takesSource) setSource(cell, theirs.source);
    if (!JSONExt.deepEqual(metadata as PartialJSONObject, mine.metadata as PartialJSONObject)) {
      cell.sharedModel.setMetadata({ ...metadata, trusted: cell.trusted });
    }
    if (!takesOutputs || !isCode(cell) || theirs.type !== "code" || isUsersRun(cell)) return;
    const outputs = theirs.json.outputs as IOutput[];
    if (!JSONExt.deepEqual(outputs, cell.outputs.toJSON())) {
      // Outputs from a file that is not signed must not run their scripts.
      if (!theirs.json.metadata.trusted) distrust(cell);
      setOutputs(cell, outputs);
    }
    cell.executionCount = theirs.count;
  }

  private state(): { cells: Cell[]; metadata: Metadata } {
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

function fileCell(json: ICell): Cell {
  return {
    id: json.id as string | undefined,
    type: json.cell_type,
    source: String(json.source),
    count: (json.execution_count as number | null) ?? null,
    metadata: withoutTrust(json.metadata),
    json,
  };
}

function withoutTrust({ trusted, ...metadata }: Metadata): Metadata {
  return metadata;
}
