import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification, type WidgetTracker } from "@jupyterlab/apputils";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Message } from "@lumino/messaging";
import { Panel, Widget } from "@lumino/widgets";
import { RESULTS_CHANGED } from "../../../client/evidence";
import { messageOf, variantsApi } from "../../../client/http";
import { fileName, VARIANTS_CHANGED } from "../../../client/variants";
import type * as wire from "../../../protocol/generated";
import { variantIcon } from "../../icons";
import { OPEN, OPEN_TAB } from "../../labHost";
import { openDocument } from "../../openDocument";
import { adopt, discard } from "./actions";
import { cellView, missingCellView } from "./cellView";
import styles from "./compare.css";
import { button, counted, element } from "./elements";

const RELOAD_DELAY_MS = 300;

document.head.append(element("style", "", styles));

export function showComparison(
  app: JupyterFrontEnd,
  tabs: WidgetTracker<CompareTab>,
  rendermime: IRenderMimeRegistry,
  groupId: string,
): void {
  let tab = tabs.find((one) => one.groupId === groupId);
  if (!tab) {
    tab = new CompareTab(app, rendermime, groupId);
    // Notebook 7 has room for only one widget in its main area.
    app.shell.add(tab, app.commands.hasCommand(OPEN_TAB) ? "main" : "down");
    // Its older versions have no area below that, and ignore the request.
    if (!tab.parent) app.shell.add(tab, "right");
    void tabs.add(tab);
  }
  app.shell.activateById(tab.id);
}

/** A notebook beside its variants, one column each, with only the cells that differ. */
export class CompareTab extends Panel {
  private readonly listening = new AbortController();
  private readonly header = new Widget();
  private readonly footer = new Widget();
  /** By their content, so that a reload does not redraw the charts that have not changed. */
  private rows = new Map<string, Widget>();
  private shownNotebooks = "";
  /** Set from when a reload is planned until it has been drawn. */
  private timer = 0;
  private isOutOfDate = true;
  private hasLoaded = false;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly rendermime: IRenderMimeRegistry,
    readonly groupId: string,
  ) {
    super();
    this.id = `paddock-compare-${groupId}`;
    this.addClass("paddock-compare");
    this.node.tabIndex = 0;
    Object.assign(this.title, { label: "Compare", icon: variantIcon, closable: true });
    this.header.addClass("paddock-compare-header");
    this.footer.addClass("paddock-compare-footer");
    this.footer.node.role = "status";
    this.footer.node.textContent = "Comparing…";
    this.addWidget(this.header);
    this.addWidget(this.footer);

    const reloadSoon = () => this.reloadSoon();
    for (const type of [VARIANTS_CHANGED, RESULTS_CHANGED, "focus"]) {
      addEventListener(type, reloadSoon, { signal: this.listening.signal });
    }
    app.serviceManager.contents.fileChanged.connect(reloadSoon, this);
  }

  override dispose(): void {
    this.listening.abort();
    clearTimeout(this.timer);
    super.dispose();
  }

  protected override onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    this.dispose();
  }

  protected override onAfterAttach(): void {
    this.reloadSoon();
  }

  protected override onAfterShow(): void {
    this.reloadSoon();
  }

  protected override onActivateRequest(): void {
    this.node.focus();
    this.reloadSoon();
  }

  /** One request runs at a time, so that a stream of changes cannot keep every reply from showing. */
  private reloadSoon(): void {
    this.isOutOfDate = true;
    // A tab that was restored in the background still needs its title.
    if (this.isDisposed || (this.hasLoaded && !this.isVisible)) return;
    this.timer ||= window.setTimeout(async () => {
      this.isOutOfDate = false;
      await this.reload();
      this.hasLoaded = true;
      this.timer = 0;
      if (this.isOutOfDate) this.reloadSoon();
    }, RELOAD_DELAY_MS);
  }

  private async reload(): Promise<void> {
    try {
      const comparison = await variantsApi.compare(this.groupId);
      if (!this.isDisposed) this.draw(comparison);
    } catch (error) {
      if (this.isDisposed) return;
      this.draw({ notebooks: [], rows: [], same_cells: 0 });
      const retry = button("Try again", "Try again", () => this.reloadSoon());
      this.footer.node.replaceChildren(`${messageOf(error)} `, retry);
    }
  }

  private draw(comparison: wire.Comparison): void {
    const { notebooks } = comparison;
    const [original] = notebooks;
    if (original) this.title.label = `Compare ${fileName(original.path)}`;
    this.node.style.setProperty("--paddock-columns", String(notebooks.length || 1));
    const shownNotebooks = JSON.stringify(notebooks);
    if (shownNotebooks !== this.shownNotebooks) {
      this.shownNotebooks = shownNotebooks;
      this.header.node.replaceChildren(...notebooks.map((one) => this.heading(one)));
    }

    const earlier = this.rows;
    this.rows = new Map();
    for (const row of comparison.rows) {
      const key = shownNotebooks + JSON.stringify(row);
      this.rows.set(key, earlier.get(key) ?? this.rowView(row, notebooks));
    }
    for (const [key, view] of earlier) if (!this.rows.has(key)) view.dispose();
    for (const [index, view] of [...this.rows.values()].entries()) {
      this.insertWidget(index + 1, view);
    }
    this.footer.node.textContent = summaryOf(comparison);
  }

  private heading({ path, variant_id: id }: wire.ComparedNotebook): HTMLElement {
    const { app } = this;
    const name = fileName(path);
    const open = () => void openDocument(app, path);
    const openChat = () => void app.commands.execute(OPEN, { chatId: id });
    const title = element("h2", "", button(name, `Open ${name}`, open));
    const actions = id
      ? [
          button("Chat", `Open the chat of ${name}`, openChat),
          button("Adopt…", `Adopt ${name}`, () => void adopt(app, id, name)),
          button("Discard…", `Discard ${name}`, () => void discard(app, id, path)),
        ]
      : ["Original"];
    return element("div", "", title, element("div", "paddock-compare-actions", ...actions));
  }

  private rowView({ cells }: wire.ComparedRow, notebooks: wire.ComparedNotebook[]): Widget {
    const row = new Panel();
    row.addClass("paddock-compare-row");
    for (const [index, { path, is_trusted: isTrusted }] of notebooks.entries()) {
      const cell = cells[index];
      const name = fileName(path);
      const showCell = (shown: wire.ComparedCell) => void this.showCell(path, shown);
      row.addWidget(
        cell
          ? cellView(cell, { name, isTrusted, showCell }, this.rendermime)
          : missingCellView(name),
      );
    }
    return row;
  }

  private async showCell(path: string, { id, number }: wire.ComparedCell): Promise<void> {
    try {
      const { showCell } = await import("../evidence/showCell");
      await showCell(this.app, { path, id, number });
    } catch (error) {
      Notification.error(messageOf(error), { autoClose: false });
    }
  }
}

function summaryOf({ notebooks, rows, same_cells }: wire.Comparison): string {
  if (notebooks.length === 0) {
    return "This notebook has no variants now. To start one, choose “Try a variant” in its toolbar.";
  }
  if (rows.length === 0) return "No cell differs. Change a variant, or ask its agent to.";
  if (same_cells === 0) return "Every cell differs.";
  return `${counted(same_cells, "other cell")} ${same_cells === 1 ? "is" : "are"} the same.`;
}
