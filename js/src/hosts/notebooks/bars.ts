// The strips that Paddock adds to a cell.
import { Notification } from "@jupyterlab/apputils";
import type { Cell } from "@jupyterlab/cells";
import { type PanelLayout, Widget } from "@lumino/widgets";

/** Keeps at most one bar on each cell, below the part that `slot` names. */
export class CellBars {
  private readonly shown = new WeakMap<Cell, { key: string; bar: Widget }>();

  constructor(private readonly slot: "jp-Cell-inputWrapper" | "jp-Cell-outputWrapper") {}

  /** Rebuilds the bar only if `key` has changed. Without a key, the cell has no bar. */
  place(cell: Cell, key: string | undefined, build: () => HTMLElement | undefined): void {
    const shown = this.shown.get(cell);
    if (shown?.key === key) return;
    shown?.bar.dispose();
    this.shown.delete(cell);
    if (key === undefined) return;
    const bar = new Widget({ node: build() });
    this.shown.set(cell, { key, bar });
    // Lab builds a cell's parts only when it comes near the viewport.
    void cell.ready.then(() => {
      if (bar.isDisposed || cell.isDisposed) return;
      const layout = cell.layout as PanelLayout;
      layout.insertWidget(layout.widgets.findIndex((part) => part.hasClass(this.slot)) + 1, bar);
    });
  }
}

export function warnNotUndone(reason: string): void {
  Notification.warning(`The change was not undone. ${reason}`, { autoClose: 5000 });
}

export function bar(label: string, className: string, ...parts: HTMLElement[]): HTMLElement {
  const node = element("div", className);
  Object.assign(node, { role: "group", ariaLabel: label });
  node.dataset.lmSuppressShortcuts = "true";
  node.append(...parts);
  return node;
}

export function button(label: string, action: () => void): HTMLElement {
  const node = element("button", "", label);
  // Ignore the second click of a double click: it may land on a button that has just appeared.
  node.addEventListener("click", (event) => {
    if (event.detail < 2 || node.ariaExpanded) action();
  });
  return node;
}

export function element(tag: string, className: string, textContent = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
