// The dialog and notifications of the "Share as a report" command. The server writes the file.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Dialog, Notification, showDialog } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { messageOf, resultsApi } from "../../client/http";
import type { NotebookStatus, SavedReport } from "../../protocol/generated";

const TITLE = "Share as a report";
const RUN = "Run stale cells first";
const AS_IT_IS = "Share as it is";

const sharing = new WeakSet<NotebookPanel>();
// The notification of each report, by its path. It goes when the file is replaced.
const announcements = new Map<string, string>();

export async function shareAsReport(app: JupyterFrontEnd, panel: NotebookPanel): Promise<void> {
  if (sharing.has(panel)) return;
  sharing.add(panel);
  try {
    if (!(await offerToRunStale(panel))) return;
    const report = await withProgress(`Making a report of ${panel.title.label}…`, () =>
      resultsApi.saveReport(panel.context.localPath),
    );
    await announce(app, report);
  } catch (error) {
    Notification.error(`${panel.title.label}: ${messageOf(error)}`, { autoClose: false });
  } finally {
    sharing.delete(panel);
  }
}

/** Returns false if the user no longer wants a report. */
async function offerToRunStale(panel: NotebookPanel): Promise<boolean> {
  const status = await resultsApi.status(panel.context.localPath);
  const doubts = doubtsOf(status);
  if (!doubts) return true;
  const canRun = status.can_run_stale && !status.is_running_stale;
  const choice = await choose(
    `${doubts} If you share the notebook as it is, the report says so.`,
    canRun ? [AS_IT_IS, RUN] : [AS_IT_IS],
  );
  if (choice !== RUN) return choice === AS_IT_IS;

  const run = await withProgress(`Running the stale cells of ${panel.title.label}…`, () =>
    resultsApi.runStale(panel.context.localPath),
  );
  const left = doubtsOf(await resultsApi.status(panel.context.localPath));
  if (!left && run.failed_cell_id === null) return true;
  return (await choose(`${run.summary} ${left}`, [AS_IT_IS])) === AS_IT_IS;
}

/** Returns "" if every cell is fresh. */
function doubtsOf({ cells, note }: NotebookStatus): string {
  const count = (...states: string[]) => cells.filter(({ state }) => states.includes(state)).length;
  const sentences = [
    sentence(count("stale", "edited"), "is stale or edited", "are stale or edited"),
    sentence(count("not_run"), "has not run in this kernel", "have not run in this kernel"),
    sentence(count("unknown"), "may be out of date", "may be out of date"),
  ].filter(Boolean);
  return sentences.length > 0 ? [...sentences, note].join(" ").trim() : "";
}

function sentence(count: number, ofOne: string, ofSeveral: string): string {
  if (count === 0) return "";
  return count === 1 ? `1 cell ${ofOne}.` : `${count.toLocaleString("en")} cells ${ofSeveral}.`;
}

/** Returns the label of the button that was pressed. */
async function choose(body: string, labels: string[]): Promise<string> {
  const buttons = [Dialog.cancelButton(), ...labels.map((label) => Dialog.okButton({ label }))];
  return (await showDialog({ title: TITLE, body, buttons })).button.label;
}

async function withProgress<Result>(message: string, work: () => Promise<Result>): Promise<Result> {
  const id = Notification.emit(message, "in-progress", { autoClose: false });
  try {
    return await work();
  } finally {
    Notification.dismiss(id);
  }
}

async function announce(app: JupyterFrontEnd, { path, has_warnings }: SavedReport): Promise<void> {
  const name = path.split("/").at(-1) ?? path;
  const url = await app.serviceManager.contents.getDownloadUrl(path);
  // Lab's own viewer would not run the script that draws the charts.
  const open = (event: MouseEvent) => {
    // This keeps the notification, so that the report can be downloaded after a look at it.
    event.preventDefault();
    window.open(url, "_blank", "noopener");
  };
  const download = () =>
    Object.assign(document.createElement("a"), { href: url, download: name }).click();
  const warning = has_warnings ? " It warns that some results are in doubt." : "";
  const message = `Saved ${name} beside the notebook.${warning}`;
  const earlier = announcements.get(path);
  if (earlier) Notification.dismiss(earlier);
  const id = Notification.emit(message, has_warnings ? "warning" : "success", {
    autoClose: false,
    actions: [
      { label: "Open", callback: open },
      { label: "Download", callback: download },
    ],
  });
  announcements.set(path, id);
  if (app.commands.hasCommand("filebrowser:refresh")) {
    await app.commands.execute("filebrowser:refresh");
  }
}
