// The dialog that lists all that a check from the top found.
import { Dialog } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { Checked, CheckFinding } from "../../protocol/generated";
import styles from "./findings.css";

const HEADINGS: Record<CheckFinding["kind"], string> = {
  failed: "Fails in a fresh kernel",
  different: "Gives another output",
  not_compared: "Not compared",
  skipped: "Skipped",
};
const FAULTS_IN_REQUEST = 10;
const ERROR_LINES = 3;

/** `ask` activates the notebook and, if given text, sends it as a message about the active cell. */
export async function showFindings(
  panel: NotebookPanel,
  result: Checked,
  ask: (text: string | null) => void,
): Promise<void> {
  let chosen: CheckFinding | undefined;
  const node = element("div", "", "paddock-findings");
  node.append(element("style", styles), element("p", result.summary));
  const fix = Dialog.okButton({ label: "Fix with Paddock" });
  const mayFix = !result.passed && !panel.isDisposed;
  const buttons = [Dialog.cancelButton({ label: "Close" }), ...(mayFix ? [fix] : [])];
  const dialog = new FindingsDialog({
    title: "Check from the top",
    body: new Widget({ node }),
    buttons,
    defaultButton: 0,
  });
  const choose = (finding: CheckFinding) => {
    chosen = finding;
    dialog.reject();
  };
  for (const [kind, heading] of Object.entries(HEADINGS)) {
    const findings = result.findings.filter((finding) => finding.kind === kind);
    if (findings.length === 0) continue;
    const list = element("ul");
    list.append(...findings.map((finding) => item(finding, panel.isDisposed ? null : choose)));
    node.append(element("h3", heading, `paddock-findings-${kind}`), list);
  }

  const { button } = await dialog.launch();
  const target = button.accept ? result.findings[0] : chosen;
  if (!target || panel.isDisposed) return;
  goTo(panel, target);
  ask(button.accept ? requestToFix(result) : null);
}

/** Lab's dialog takes Enter for its default button, even while another control has the focus. */
class FindingsDialog extends Dialog<void> {
  protected override _evtKeydown(event: KeyboardEvent): void {
    const isInList = (event.target as Element).closest(".paddock-findings li") !== null;
    if (event.key !== "Enter" || !isInList) super._evtKeydown(event);
  }
}

function item(finding: CheckFinding, choose: ((finding: CheckFinding) => void) | null) {
  const row = element("li");
  const cell = element(choose ? "button" : "strong", `Cell ${finding.cell_number}`);
  if (choose) {
    cell.title = "Go to the cell";
    cell.addEventListener("click", () => choose(finding));
  }
  row.append(cell, ` ${finding.why}`);
  if (finding.error) row.append(errorOf(finding.error));
  if (finding.old || finding.new) {
    const pair = element("div", "", "paddock-findings-pair");
    pair.append(figure("In the notebook", finding.old), figure("In a fresh kernel", finding.new));
    row.append(pair);
  }
  return row;
}

function errorOf(error: string): HTMLElement {
  const lines = error.trim().split("\n");
  if (lines.length <= ERROR_LINES) return element("pre", error.trim());
  const details = element("details");
  const message = lines.findLast((line) => /^[\w.]+: /.test(line)) ?? lines.at(-1);
  details.append(element("summary", message), element("pre", error));
  return details;
}

function figure(caption: string, text: string): HTMLElement {
  const node = element("figure");
  node.append(element("figcaption", caption), element("pre", text));
  return node;
}

function element(tag: string, textContent = "", className = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent, className });
}

/** The cell may have moved since the check. In a notebook without ids, only its place is known. */
function goTo({ content }: NotebookPanel, finding: CheckFinding): void {
  const index = content.widgets.findIndex((cell) => cell.model.id === finding.cell_id);
  content.deselectAll();
  content.activeCellIndex = index < 0 ? finding.cell_number - 1 : index;
  void content.scrollToItem(content.activeCellIndex);
}

function requestToFix(result: Checked): string {
  const faults = result.findings.filter(({ kind }) => kind === "failed" || kind === "different");
  const parts = faults.slice(0, FAULTS_IN_REQUEST).map((fault) => {
    const texts = fault.old && `In the notebook:\n${fault.old}\nIn a fresh kernel:\n${fault.new}`;
    const heading = `Cell ${fault.cell_number}: ${HEADINGS[fault.kind]}. ${fault.why}`;
    return `${heading}\n${fault.error || texts}`.trim();
  });
  return [`Make this notebook run from the top. ${result.summary}`, ...parts].join("\n\n");
}
