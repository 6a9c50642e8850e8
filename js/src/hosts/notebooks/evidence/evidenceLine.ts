// The line under a Markdown cell that says where the agent's figures in it came from.
import { cellOf, distinct, groupDoubts, plainNote, shownText } from "../../../client/evidence";
import type { Claim } from "../../../protocol/generated";

const FIGURES_NAMED = 8;

export interface LineActions {
  showCell(claim: Claim): void;
  keep(claim: Claim): void;
}

export function evidenceLine(claims: Claim[], actions: LineActions): HTMLElement {
  const line = element("div", "paddock-evidence");
  Object.assign(line, { role: "note", ariaLabel: "Where the figures came from" });
  line.dataset.lmSuppressShortcuts = "true";
  // A double click would otherwise open the cell's editor.
  line.addEventListener("dblclick", (event) => event.stopPropagation());
  const details = Object.assign(element("span", "paddock-evidence-details"), { role: "status" });

  const explain = (claim: Claim) => {
    details.replaceChildren(`${shownText(claim)} · ${plainNote(claim)} `);
    if (claim.can_keep) details.append(button("Keep as cell", () => actions.keep(claim)));
    if (cellOf(claim)) {
      details.append(button(`Go to cell ${claim.cell_number}`, () => actions.showCell(claim)));
    }
  };
  const figure = (claim: Claim) => {
    const act = claim.state === "in_cell" && cellOf(claim) ? actions.showCell : explain;
    const node = button(shownText(claim), () => act(claim));
    node.title = plainNote(claim);
    node.dataset.evidence = claim.state;
    return node;
  };

  const inCells = distinct(claims.filter((claim) => claim.state === "in_cell"));
  const groups = [...groupDoubts(claims), { heading: "In a cell's output", claims: inCells }];
  for (const { heading, claims: named } of groups.filter((group) => group.claims.length > 0)) {
    const group = element("span", "", `${heading}: `);
    const figures = named.slice(0, FIGURES_NAMED).flatMap((claim) => [", ", figure(claim)]);
    group.append(...figures.slice(1));
    if (named.length > FIGURES_NAMED) group.append(` and ${named.length - FIGURES_NAMED} more`);
    line.append(group);
  }
  line.append(details);
  return line;
}

function button(label: string, action: () => void): HTMLElement {
  const node = element("button", "", label);
  node.addEventListener("click", action);
  return node;
}

function element(tag: string, className: string, textContent = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
