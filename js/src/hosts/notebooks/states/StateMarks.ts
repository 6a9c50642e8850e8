import type { Cell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { CellStatus } from "../../../protocol/generated";
import type { NotebookStates } from "./NotebookStates";
import { cellsToMark } from "./summary";

const NAMES: Record<CellStatus["state"], string> = {
  fresh: "Fresh",
  edited: "Edited",
  stale: "Stale",
  not_run: "Not run",
  unknown: "Unknown",
};

// A longer reason is spelt out only on the first of the cells in a row that share it.
const SHORT_REASON = 40;

let lastId = 0;

/**
 * Keeps the state marks on the cells of one view of a notebook. A mark lies on the lower border of
 * the cell's editor and takes no room, so nothing moves when it comes or goes.
 */
export class StateMarks {
  private readonly shown = new WeakMap<Cell, { key: string; mark: HTMLElement }>();

  constructor(
    private readonly panel: NotebookPanel,
    private readonly states: NotebookStates,
  ) {
    // The panel is passed as the receiver, so that Lumino disconnects this when it is disposed.
    states.changed.connect(() => this.draw(), panel);
    this.draw();
  }

  private draw(): void {
    const marked = cellsToMark([...this.states.cells.values()]);
    let lastReason = "";
    for (const cell of this.panel.content.widgets) {
      const status = this.states.cells.get(cell.model);
      if (status && marked.has(status)) {
        const { reason } = status;
        this.place(cell, status, reason === lastReason && reason.length > SHORT_REASON);
        lastReason = reason;
      } else {
        this.remove(cell);
      }
    }
  }

  private place(cell: Cell, status: CellStatus, isFolded: boolean): void {
    const key = `${status.state} ${isFolded} ${status.reason}`;
    if (this.shown.get(cell)?.key === key) return;
    this.remove(cell);
    const mark = markOf(status);
    mark.classList.toggle("paddock-folded", isFolded);
    this.shown.set(cell, { key, mark });
    // Lab builds a cell's parts only when it comes near the viewport.
    void cell.ready.then(() => {
      if (cell.isDisposed || this.shown.get(cell)?.mark !== mark) return;
      // In a windowed notebook, the input of a cell that is out of view is not in the cell's node.
      const input = [...cell.children()].find((part) => part.hasClass("jp-Cell-inputWrapper"));
      input?.node.append(mark);
      cell.node.setAttribute("aria-describedby", mark.id);
      cell.node.dataset.paddockState = status.state;
    });
  }

  private remove(cell: Cell): void {
    const shown = this.shown.get(cell);
    if (!shown) return;
    this.shown.delete(cell);
    shown.mark.remove();
    cell.node.removeAttribute("aria-describedby");
    delete cell.node.dataset.paddockState;
  }
}

function markOf({ state, reason }: CellStatus): HTMLElement {
  const name = NAMES[state];
  const repeatsName = reason.toLowerCase().startsWith(name.toLowerCase());
  const rest = repeatsName ? reason.slice(name.length) : reason && `: ${reason}`;
  const why = Object.assign(document.createElement("span"), { className: "paddock-reason" });
  why.append(...rest.split("`").map((part, index) => (index % 2 ? codeOf(part) : part)));
  const words = document.createElement("span");
  words.append(name, why);
  const mark = document.createElement("div");
  Object.assign(mark, {
    id: `paddock-state-${++lastId}`,
    className: "paddock-state",
    role: "note",
  });
  mark.dataset.icon = state;
  mark.append(words);
  return mark;
}

function codeOf(textContent: string): HTMLElement {
  return Object.assign(document.createElement("code"), { textContent });
}
