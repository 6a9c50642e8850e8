import type { Cell } from "@jupyterlab/cells";
import type { Notebook } from "@jupyterlab/notebook";
import type { WindowedList } from "@jupyterlab/ui-components";

const MARGIN_PIXELS = 32;
const TOLERANCE_PIXELS = 4;

interface Position {
  cell: Cell;
  scrollTop: number;
  scrollHeight: number;
  /** From the top of the view to the top of the cell, or null if the cell is not drawn. */
  top: number | null;
}

/**
 * Scrolls one view of a notebook to a cell, and touches nothing else. Lab's own `scrollToItem` is
 * not used, because it scrolls back to its cell for seconds afterwards, even if the user types.
 */
export class CellScroller {
  private settled: Position | null = null;

  constructor(readonly notebook: Notebook) {}

  /** Notices scrolling that comes with no event from the user, such as the browser's own Find. */
  wasScrolledByOthers(): boolean {
    if (!this.settled || this.settled.cell.isDisposed) return false;
    const before = this.settled;
    const now = this.positionOf(before.cell);
    const distance = now.scrollTop - before.scrollTop;
    const growth = Math.abs(now.scrollHeight - before.scrollHeight);
    const { clientHeight } = this.notebook.outerNode;
    if (Math.abs(distance) > growth + clientHeight) return true;
    // When cells change size the browser scrolls too, but so as to keep the view where it is.
    const isAtEnd = now.scrollTop + clientHeight >= now.scrollHeight - TOLERANCE_PIXELS;
    if (isAtEnd || now.top === null || before.top === null) return false;
    const movedWithView = Math.abs(now.top - before.top + distance) < 1;
    return Math.abs(distance) > TOLERANCE_PIXELS && movedWithView;
  }

  /**
   * Returns true once the cell is in view. Call it until then, since Lab only estimates the sizes
   * of cells that it has not drawn. Of a cell that does not fit, it shows the `end` that is named.
   */
  moveTo(index: number, end: "top" | "bottom"): boolean {
    const { widgets, outerNode } = this.notebook;
    // A cell under a collapsed heading is hidden, so the heading stands for it.
    const cell = widgets.findLast((other, place) => place <= index && !other.isHidden);
    if (!cell) return true;
    const { top, scrollTop } = this.positionOf(cell);
    this.settled = null;
    if (top === null) {
      outerNode.scrollTop = this.estimatedOffset(widgets.indexOf(cell));
      return false;
    }
    const distance = distanceToShow(top, cell.node.offsetHeight, outerNode.clientHeight, end);
    if (Math.abs(distance) > TOLERANCE_PIXELS) outerNode.scrollTop += distance;
    if (Math.abs(outerNode.scrollTop - scrollTop) >= 1) return false;
    this.settled = this.positionOf(cell);
    return true;
  }

  private get isWindowed(): boolean {
    return this.notebook.notebookConfig.windowingMode === "full";
  }

  private positionOf(cell: Cell): Position {
    const { outerNode } = this.notebook;
    const { scrollTop, scrollHeight } = outerNode;
    const isDrawn = cell.node.isConnected && (cell.inViewport || !this.isWindowed);
    const top = cell.node.getBoundingClientRect().top - outerNode.getBoundingClientRect().top;
    return { cell, scrollTop, scrollHeight, top: isDrawn ? top : null };
  }

  private estimatedOffset(index: number): number {
    if (!this.isWindowed) return this.notebook.outerNode.scrollTop;
    const { viewModel } = this.notebook as unknown as { viewModel: WindowedList.IModel };
    return viewModel.getOffsetForIndexAndAlignment(index, "center");
  }
}

function distanceToShow(top: number, height: number, room: number, end: "top" | "bottom"): number {
  const toTop = top - MARGIN_PIXELS;
  const toBottom = top + height + MARGIN_PIXELS - room;
  if (toBottom > toTop) return end === "top" ? toTop : toBottom;
  if (top >= 0 && top + height <= room) return 0;
  // With the cell in the middle, its output and the next few cells need no more scrolling.
  return (toTop + toBottom) / 2;
}
