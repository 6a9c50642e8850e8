// The dialogs and notifications of the "Check from the top" command.
import { Dialog, Notification, showDialog } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { NotebookLink } from "./NotebookLink";

const TITLE = "Check from the top";
const WARNING =
  "This runs a copy of the notebook in a fresh kernel, and lists every cell that fails or " +
  "gives another output. Whatever the cells write, send or delete happens again.";

// The notification of each notebook's last check, which must not outlast the start of the next.
const verdicts = new WeakMap<NotebookPanel, string>();

/** `ask` activates the notebook and, if given text, sends it as a message about the active cell. */
export async function checkFromTop(
  panel: NotebookPanel,
  link: NotebookLink,
  ask: (text: string | null) => void,
): Promise<void> {
  const path = panel.context.localPath;
  if (link.isChecking(path)) return;
  const buttons = [Dialog.cancelButton(), Dialog.okButton({ label: "Run the check" })];
  const { button } = await showDialog({ title: TITLE, body: WARNING, buttons });
  if (!button.accept) return;

  const earlier = verdicts.get(panel);
  if (earlier) Notification.dismiss(earlier);
  const name = panel.title.label;
  const id = Notification.emit(`Checking ${name} from the top…`, "in-progress", {
    autoClose: false,
    actions: [{ label: "Cancel", callback: () => cancel() }],
  });
  const cancel = link.check(path, (result) => {
    const { passed, summary, findings } = result;
    // A dialog that opened by itself would take the keys of whoever is typing.
    const showDetails = async () => (await import("./findings")).showFindings(panel, result, ask);
    const details = { label: "Details", callback: () => void showDetails() };
    const hasFindings = findings.length > 0;
    const passedLevel = hasFindings ? "warning" : "success";
    Notification.dismiss(id);
    const verdict = Notification.emit(`${name}: ${summary}`, passed ? passedLevel : "error", {
      autoClose: false,
      actions: hasFindings ? [details] : [],
    });
    verdicts.set(panel, verdict);
  });
}
