import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { MountedPanel } from "../../../client/host";
import type { Mark } from "../../../protocol/generated";
import { CellBars, warnNotUndone } from "../bars";
import { isCode } from "../cells";
import type { NotebookLink } from "../NotebookLink";
import type { OpenNotebook } from "../OpenNotebook";
import { markBar } from "./markBar";
import { markedCells } from "./markedCells";
import styles from "./marks.css";

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

const REDRAW_DELAY_MS = 80;

/** Keeps the marks on the cells that the agent changed, in one view of a notebook. */
export class ChangeMarks {
  private readonly bars = new CellBars("jp-Cell-inputWrapper");
  private shownMarkKeys = new Set<string>();
  private timer = 0;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly notebook: OpenNotebook,
    private readonly link: NotebookLink,
    private readonly showSidebar: () => Promise<MountedPanel | null>,
  ) {
    // The panel is passed as the receiver, so that Lumino disconnects these when it is disposed.
    const scheduleDraw = () => {
      this.timer ||= window.setTimeout(() => this.draw(), REDRAW_DELAY_MS);
    };
    panel.context.model.contentChanged.connect(scheduleDraw, panel);
    notebook.marksChanged.connect(scheduleDraw, panel);
    this.draw();
  }

  private draw(): void {
    this.timer = 0;
    if (this.panel.isDisposed) return;
    const marks = this.marksByCell();
    for (const cell of this.panel.content.widgets) {
      const mark = marks.get(cell.model);
      const isIntact = mark?.after === cell.model.sharedModel.getSource();
      const key = mark && JSON.stringify([mark, isIntact, marks.size > 1]);
      this.bars.place(
        cell,
        key,
        () =>
          mark &&
          markBar(mark, {
            keep: () =>
              this.keep(this.notebook.marks.filter(({ cell_id }) => cell_id === mark.cell_id)),
            keepAll: marks.size > 1 ? () => this.keep(this.notebook.marks) : undefined,
            undo: isIntact ? () => this.undo(cell, mark) : undefined,
            showTurn: () => this.showTurn(mark),
          }),
      );
      cell.toggleClass("paddock-marked", mark !== undefined);
    }
  }

  /** A change that the user takes back with Lab's own Undo loses its mark. */
  private marksByCell(): Map<ICellModel, Mark> {
    const found = new Map<ICellModel, Mark>();
    const undone: Mark[] = [];
    for (const { mark, cell, isUndone } of markedCells(this.notebook)) {
      if (!isUndone) found.set(cell, mark);
      else if (this.shownMarkKeys.has(mark.cell_id + mark.after)) undone.push(mark);
    }
    this.shownMarkKeys = new Set([...found.values()].map((mark) => mark.cell_id + mark.after));
    if (undone.length > 0) this.link.removeMarks(this.notebook, undone, "hide_mark");
    return found;
  }

  private undo(cell: Cell, mark: Mark): void {
    if (isCode(cell.model) && cell.model.executionState === "running") {
      warnNotUndone("The cell is still running. Stop it first.");
    } else {
      this.link.undoMark(this.notebook, mark);
    }
    this.panel.content.activate();
  }

  private keep(marks: Mark[]): void {
    this.link.removeMarks(this.notebook, marks, "drop_mark");
    this.panel.content.activate();
  }

  private async showTurn({ chat_id, message_id, seq }: Mark): Promise<void> {
    (await this.showSidebar())?.openChat(chat_id, { messageId: message_id, seq });
  }
}
