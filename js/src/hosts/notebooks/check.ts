// Check from the top, as the user starts it.
import { Dialog, Notification, showDialog } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { Checked } from "../../protocol/generated";
import type { NotebookLink } from "./NotebookLink";

const TITLE = "Check from the top";
const WARNING =
  "This runs a copy of the notebook in a fresh kernel, and finds the first cell that fails or " +
  "gives another output. Whatever the cells write, send or delete happens again.";

/** `ask` brings the notebook into view and sends the text, if any, about its active cell. */
export async function checkFromTop(
  panel: NotebookPanel,
  link: NotebookLink,
  ask: (text: string | null) => void,
): Promise<void> {
  const path = panel.context.localPath;
  if (link.isChecking(path)) return;
  const buttons = [Dialog.cancelButton(), Dialog.okButton({ label: "Run the check" })];
  if (!(await showDialog({ title: TITLE, body: WARNING, buttons })).button.accept) return;

  const name = panel.title.label;
  const id = Notification.emit(`Checking ${name} from the top…`, "in-progress", {
    autoClose: false,
    actions: [{ label: "Cancel", callback: () => cancel() }],
  });
  const cancel = link.check(path, (result) => {
    const { passed, summary, cell_number } = result;
    // A dialog that opened by itself would take the keys of whoever is typing.
    const details = { label: "Details", callback: () => void showFault(panel, result, ask) };
    const actions = cell_number ? [details] : [];
    Notification.dismiss(id);
    Notification.emit(`${name}: ${summary}`, passed ? "success" : "error", {
      autoClose: false,
      actions,
    });
  });
}

async function showFault(panel: NotebookPanel, fault: Checked, ask: (text: string | null) => void) {
  const body = new Widget({ node: document.createElement("pre") });
  body.addClass("paddock-check");
  body.node.textContent = fault.details;
  const fix = Dialog.okButton({ label: "Fix with Paddock" });
  const go = Dialog.createButton({ label: "Go to the cell" });
  const buttons = [Dialog.cancelButton({ label: "Close" }), ...(panel.isDisposed ? [] : [go, fix])];
  const { button } = await showDialog({ title: fault.summary, body, buttons });
  if (!button.accept || panel.isDisposed) return;
  panel.content.activeCellIndex = (fault.cell_number ?? 1) - 1;
  void panel.content.scrollToItem(panel.content.activeCellIndex);
  const request = `Make this notebook run from the top. ${fault.summary}\n\n${fault.details}`;
  ask(button.label === fix.label ? request : null);
}
