// The strips that Paddock adds to a cell.
import type { Mark } from "../../protocol/generated";

export interface MarkActions {
  keep(): void;
  keepAll?(): void;
  undo?(): void;
  showTurn(): void;
}

/** Without `undo`, the user has since changed the cell, and undoing would lose that. */
export function markBar(mark: Mark, actions: MarkActions): HTMLElement {
  const diff = element("pre", "paddock-diff");
  Object.assign(diff, { hidden: true, tabIndex: 0 });
  const toggle = button("Diff", () => {
    diff.hidden = !diff.hidden;
    toggle.ariaExpanded = String(!diff.hidden);
    diff.replaceChildren(...mark.diff.map(diffLine));
  });
  toggle.ariaExpanded = "false";
  const deed = `${mark.before === null ? "Added" : "Changed"} by Paddock`;
  const { keep, keepAll, undo, showTurn } = actions;
  return bar(
    deed,
    element("span", "paddock-deed", undo ? deed : `${deed}, then edited`),
    toggle,
    button("Show turn", showTurn),
    undo && button("Undo", undo),
    button("Keep", keep),
    keepAll && button("Keep all", keepAll),
    diff,
  );
}

export function fixBar(fix: () => void): HTMLElement {
  return bar("Failed cell", button("Fix with Paddock", fix));
}

function bar(label: string, ...parts: Array<HTMLElement | undefined>): HTMLElement {
  const node = element("div", "paddock-cell-bar");
  Object.assign(node, { role: "group", ariaLabel: label });
  node.dataset.lmSuppressShortcuts = "true";
  node.append(...parts.filter((part) => part !== undefined));
  return node;
}

function diffLine(line: string): HTMLElement {
  const node = element("div", "", line.startsWith("@") ? line.slice(2) : line);
  node.dataset.mark = line[0];
  return node;
}

function button(label: string, action: () => void): HTMLElement {
  const node = element("button", "", label);
  // A double click's second half must not land on what the first brought up in the same place.
  node.addEventListener("click", (event) => {
    if (event.detail < 2 || node.ariaExpanded) action();
  });
  return node;
}

function element(tag: string, className: string, textContent = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
