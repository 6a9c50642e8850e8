import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { MessageLoop } from "@lumino/messaging";
import { type PanelLayout, Widget } from "@lumino/widgets";
import { cellOf, MARKDOWN_CLAIMS_CHANGED, RESULTS_CHANGED } from "../../../client/evidence";
import { evidenceApi, messageOf } from "../../../client/http";
import type { Claim } from "../../../protocol/generated";
import { savedId } from "../cells";
import type { NotebookStates } from "../states/NotebookStates";
import styles from "./evidence.css";
import { evidenceLine } from "./evidenceLine";
import { showCell } from "./showCell";

const DEBOUNCE_MS = 400;
const NOTICE = { autoClose: 5000 };

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

/** Keeps a line under each Markdown cell in which an agent wrote figures. It changes no cell. */
export class MarkdownEvidence {
  private readonly shown = new Map<Cell, { key: string; line: Widget }>();
  private timer = 0;
  private lastRequest = 0;
  private lastSources = "";

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly panel: NotebookPanel,
    private readonly states: NotebookStates,
  ) {
    const disposed = new AbortController();
    panel.disposed.connect(() => disposed.abort());
    // A figure may have come from another notebook, so a change to any of them counts.
    for (const type of [RESULTS_CHANGED, MARKDOWN_CLAIMS_CHANGED]) {
      addEventListener(type, () => this.schedule(), { signal: disposed.signal });
    }
    const scheduleIfEdited = () => {
      if (this.sourcesKey() !== this.lastSources) this.schedule();
    };
    // The panel is passed as the receiver, so that Lumino disconnects these when it is disposed.
    panel.context.model.contentChanged.connect(scheduleIfEdited, panel);
    states.changed.connect(scheduleIfEdited, panel);
    MessageLoop.installMessageHook(panel, (_, { type }) => {
      if (type === "after-show") this.schedule();
      return true;
    });
    this.schedule();
  }

  /** The cells that could have a line. There are none while the user's setting hides the marks. */
  private candidates(): ICellModel[] {
    const cells = this.states.isEnabled ? [...this.panel.context.model.cells] : [];
    return cells.filter((cell) => cell.type === "markdown" && /\d/.test(sourceOf(cell)));
  }

  private sourcesKey(): string {
    return this.candidates()
      .map((cell) => cell.id + sourceOf(cell))
      .join();
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.refresh(), DEBOUNCE_MS);
  }

  private async refresh(): Promise<void> {
    if (this.panel.isDisposed) return;
    const request = ++this.lastRequest;
    this.lastSources = this.sourcesKey();
    // The last answer may be out of date, so it also goes if there can be no new one.
    let claims: Claim[] = [];
    if (this.lastSources && this.panel.isVisible) {
      const reply = await evidenceApi.ofNotebook(this.panel.context.localPath).catch(() => null);
      claims = reply?.claims ?? [];
    }
    if (request === this.lastRequest && !this.panel.isDisposed) this.draw(claims);
  }

  private draw(claims: Claim[]): void {
    const { model } = this.panel.context;
    for (const cell of this.shown.keys()) if (cell.isDisposed) this.shown.delete(cell);
    this.panel.content.widgets.forEach((cell, index) => {
      if (cell.model.type !== "markdown") return;
      const [id, source] = [savedId(model, cell.model), sourceOf(cell.model)];
      const own = claims.filter(({ markdown_cell: holder, text }) => {
        const isHere = id === undefined ? holder?.number === index + 1 : holder?.id === id;
        return isHere && source.includes(text);
      });
      this.place(cell, own);
    });
  }

  private place(cell: Cell, claims: Claim[]): void {
    const key = JSON.stringify(claims);
    if (this.shown.get(cell)?.key === key) return;
    this.shown.get(cell)?.line.dispose();
    this.shown.delete(cell);
    if (claims.length === 0) return;
    const node = evidenceLine(claims, {
      showCell: (claim) => this.attempt(() => this.showSource(claim)),
      keep: (claim) => this.attempt(() => this.keep(claim)),
    });
    const line = new Widget({ node });
    this.shown.set(cell, { key, line });
    // Lab builds a cell's parts only when it comes near the viewport.
    void cell.ready.then(() => {
      if (line.isDisposed || cell.isDisposed) return;
      const layout = cell.layout as PanelLayout;
      const input = layout.widgets.findIndex((part) => part.hasClass("jp-Cell-inputWrapper"));
      layout.insertWidget(input + 1, line);
    });
  }

  private async showSource(claim: Claim): Promise<void> {
    const cell = cellOf(claim);
    if (cell) await showCell(this.app, cell);
  }

  private async keep({ markdown_cell, output_id }: Claim): Promise<void> {
    const kept = await evidenceApi.keep(markdown_cell?.chat_id ?? "", output_id ?? "");
    Notification.info(kept.summary, NOTICE);
    this.schedule();
    if (kept.path) {
      await showCell(this.app, { path: kept.path, id: kept.cell_id, number: kept.cell_number });
    }
  }

  private attempt(work: () => Promise<void>): void {
    work().catch((error) => Notification.warning(messageOf(error), NOTICE));
  }
}

function sourceOf(cell: ICellModel): string {
  return cell.sharedModel.getSource();
}
