import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { type PanelLayout, Widget } from "@lumino/widgets";
import type { Mark } from "../../protocol/generated";
import { fixBar, markBar } from "./bars";
import { asOneStep, failureOf, savedId, setSource } from "./cells";
import type { OpenNotebook } from "./OpenNotebook";

export interface BarActions {
  drop(marks: Mark[]): void;
  showTurn(mark: Mark): void;
  fix(cell: Cell): void;
}

type Slot = "jp-Cell-inputWrapper" | "jp-Cell-outputWrapper";

const SETTLE_MS = 80;

/** Keeps the marks and the Fix buttons on the cells of one view of a notebook. */
export class CellBars {
  private readonly shown = new WeakMap<Cell, Partial<Record<Slot, { key: string; bar: Widget }>>>();
  private standing = new Set<string>();
  private timer = 0;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly notebook: OpenNotebook,
    private readonly actions: BarActions,
  ) {
    // With the panel as their receiver, they end with it.
    const soon = () => {
      this.timer ||= window.setTimeout(() => this.draw(), SETTLE_MS);
    };
    panel.context.model.contentChanged.connect(soon, panel);
    notebook.marksChanged.connect(soon, panel);
    this.draw();
  }

  private draw(): void {
    this.timer = 0;
    if (this.panel.isDisposed) return;
    const marks = this.marksByCell();
    for (const cell of this.panel.content.widgets) {
      const mark = marks.get(cell.model);
      const isIntact = mark?.after === sourceOf(cell.model);
      const key = mark && JSON.stringify([mark, isIntact, marks.size > 1]);
      this.place(
        cell,
        "jp-Cell-inputWrapper",
        key,
        () =>
          mark &&
          markBar(mark, {
            keep: () => this.drop(mark.cell_id),
            keepAll: marks.size > 1 ? () => this.actions.drop(this.notebook.marks) : undefined,
            undo: isIntact ? () => this.undo(cell, mark) : undefined,
            showTurn: () => this.actions.showTurn(mark),
          }),
      );
      const failed = failureOf(cell.model) === null ? undefined : "failed";
      this.place(cell, "jp-Cell-outputWrapper", failed, () => fixBar(() => this.actions.fix(cell)));
      cell.toggleClass("paddock-marked", mark !== undefined);
    }
  }

  /** A change that the user takes back with Lab's own Undo loses its mark. */
  private marksByCell(): Map<ICellModel, Mark> {
    const found = new Map<ICellModel, Mark>();
    const cells = this.notebook.marks.length > 0 ? [...this.panel.context.model.cells] : [];
    const byId = new Map(cells.map((cell) => [cell.id, cell]));
    // The cells of an old file get new ids each time that it is opened.
    const bySource = new Map(cells.map((cell) => [sourceOf(cell), cell]));
    const isOld = cells[0] && savedId(this.panel.context.model, cells[0]) === undefined;
    const undone: Mark[] = [];
    for (const mark of this.notebook.marks) {
      const cell = byId.get(mark.cell_id) ?? (isOld ? bySource.get(mark.after) : undefined);
      if (cell && sourceOf(cell) !== mark.before) found.set(cell, mark);
      else if (cell && this.standing.has(mark.cell_id + mark.after)) undone.push(mark);
    }
    this.standing = new Set([...found.values()].map((mark) => mark.cell_id + mark.after));
    if (undone.length > 0) this.actions.drop(undone);
    return found;
  }

  private undo(cell: Cell, mark: Mark): void {
    const { content, context } = this.panel;
    const { sharedModel } = context.model;
    if (sourceOf(cell.model) !== mark.after) return;
    if (mark.before !== null) setSource(cell.model, mark.before);
    else asOneStep(sharedModel, () => sharedModel.deleteCell(content.widgets.indexOf(cell)));
    this.drop(mark.cell_id);
  }

  private drop(cellId: string): void {
    this.actions.drop(this.notebook.marks.filter((mark) => mark.cell_id === cellId));
    this.panel.content.activate();
  }

  /** Below the part of the cell that `slot` names. It is built again only when `key` changes. */
  private place(
    cell: Cell,
    slot: Slot,
    key: string | undefined,
    build: () => HTMLElement | undefined,
  ) {
    const bars = this.shown.get(cell);
    if (bars?.[slot]?.key === key) return;
    bars?.[slot]?.bar.dispose();
    const bar = key === undefined ? undefined : new Widget({ node: build() });
    this.shown.set(cell, { ...bars, [slot]: bar && { key, bar } });
    // A cell far from view has no parts yet.
    void cell.ready.then(() => {
      if (!bar || bar.isDisposed || cell.isDisposed) return;
      const layout = cell.layout as PanelLayout;
      layout.insertWidget(layout.widgets.findIndex((part) => part.hasClass(slot)) + 1, bar);
    });
  }
}

function sourceOf(cell: ICellModel): string {
  return cell.sharedModel.getSource();
}
