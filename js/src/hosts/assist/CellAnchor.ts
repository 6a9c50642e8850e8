import type { Cell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Signal } from "@lumino/signaling";
import { CellBars } from "../notebooks/bars";

export interface AnchorListener {
  changed(): void;
  /** The cell was deleted, merged or given another type, or its notebook was closed. */
  lost(): void;
}

/** Keeps an element under a cell's editor. Lab moves a cell by making a new one with the same id. */
export class CellAnchor {
  private readonly bars = new CellBars("jp-Cell-inputWrapper");
  private readonly id: string;
  private readonly type: string;
  private isDisposed = false;

  constructor(
    private readonly panel: NotebookPanel,
    public cell: Cell,
    private readonly node: HTMLElement,
    private readonly listener: AnchorListener,
  ) {
    this.id = cell.model.id;
    this.type = cell.model.type;
    // The cell is looked for once Lab has finished both halves of a move.
    panel.context.model.cells.changed.connect(() => queueMicrotask(() => this.follow()), this);
    panel.disposed.connect(listener.lost, this);
    this.attach();
  }

  dispose(): void {
    this.isDisposed = true;
    Signal.disconnectReceiver(this);
    this.bars.place(this.cell, undefined, () => undefined);
  }

  private follow(): void {
    if (this.isDisposed) return;
    const found = this.panel.content.widgets.find(({ model }) => model.id === this.id);
    if (found === this.cell) return;
    if (found?.model.type !== this.type) {
      this.listener.lost();
      return;
    }
    this.cell = found;
    this.attach();
    this.listener.changed();
  }

  private attach(): void {
    const holder = document.createElement("div");
    holder.append(this.node);
    this.bars.place(this.cell, "edit", () => holder);
    this.cell.model.sharedModel.changed.connect(this.listener.changed, this);
  }
}
