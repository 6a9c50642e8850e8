import type { Mark } from "../../../protocol/generated";
import { bar, button, element } from "../bars";

export interface MarkActions {
  keep(): void;
  keepAll?(): void;
  undo?(): void;
  showTurn(): void;
}

/** `actions.undo` is omitted if the user has edited the cell since, as undoing would lose that. */
export function markBar(mark: Mark, actions: MarkActions): HTMLElement {
  const diff = element("pre", "paddock-diff");
  Object.assign(diff, { hidden: true, tabIndex: 0 });
  const toggle = button("Diff", () => {
    diff.hidden = !diff.hidden;
    toggle.ariaExpanded = String(!diff.hidden);
    diff.replaceChildren(...mark.diff.map(diffLine));
  });
  toggle.ariaExpanded = "false";
  const summary = `${mark.before === null ? "Added" : "Changed"} by Paddock`;
  const { keep, keepAll, undo, showTurn } = actions;
  const line = element("div", "paddock-change-actions");
  const parts = [
    element("span", "", undo ? summary : `${summary}, then edited`),
    toggle,
    button("Show turn", showTurn),
    undo && button("Undo", undo),
    button("Keep", keep),
    keepAll && button("Keep all", keepAll),
  ];
  line.append(...parts.filter((part) => part !== undefined));
  return bar(summary, "paddock-change", line, diff);
}

function diffLine(line: string): HTMLElement {
  const node = element("div", "", line.startsWith("@") ? line.slice(2) : line);
  node.dataset.mark = line[0];
  return node;
}
