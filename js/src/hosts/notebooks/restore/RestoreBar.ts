import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import { RESULTS_CHANGED } from "../../../client/evidence";
import { messageOf, restoreApi } from "../../../client/http";
import { browserStorage } from "../../../client/storage";
import type { RestoredVariables, RestoreOffer } from "../../../protocol/generated";
import type { NotebookStates } from "../states/NotebookStates";
import { leftOutWords, offerWords, restoredWords } from "./words";

const DISMISSED_KEY = "dismissed-restores";
const DISMISSALS_KEPT = 50;

/** A line above the cells that offers the variables of a kernel that has ended. */
export class RestoreBar {
  private readonly bar = new Widget();
  private readonly text = document.createElement("span");
  private readonly buttons = document.createElement("span");
  // The offer in the bar. While a restore or its result shows, new offers are not asked for.
  private shown: RestoreOffer | "restore" | null = null;
  private requests = 0;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly states: NotebookStates,
    private readonly rerun: (names: string[]) => void,
  ) {
    this.bar.addClass("paddock-restore");
    this.bar.node.role = "region";
    this.bar.node.ariaLabel = "Saved variables";
    this.text.role = "status";
    const line = document.createElement("div");
    line.append(this.text, this.buttons);
    this.bar.node.append(line);
    this.bar.hide();
    panel.contentHeader.addWidget(this.bar);

    // Lumino lays the header out by its least height, which must follow the wrapped text.
    const resizing = new ResizeObserver(() => {
      this.bar.node.style.minHeight = `${line.offsetHeight}px`;
      panel.contentHeader.fit();
    });
    resizing.observe(line);
    const onResults = (event: Event) => {
      if ((event as CustomEvent).detail?.path === states.path) void this.refresh();
    };
    addEventListener(RESULTS_CHANGED, onResults);
    panel.sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting") || status === "dead") this.forgetResult();
    }, panel);
    panel.sessionContext.kernelChanged.connect(() => this.forgetResult(), panel);
    panel.disposed.connect(() => {
      resizing.disconnect();
      removeEventListener(RESULTS_CHANGED, onResults);
    });
    void this.refresh();
  }

  private async refresh(): Promise<void> {
    if (this.shown === "restore") return;
    const request = ++this.requests;
    const status = await restoreApi.status(this.states.path).catch(() => null);
    if (request !== this.requests || this.panel.isDisposed) return;
    const offer = status?.offer;
    if (!offer || dismissed().includes(offer.snapshot)) this.hide();
    else if (JSON.stringify(offer) !== JSON.stringify(this.shown)) this.showOffer(offer);
  }

  private showOffer(offer: RestoreOffer, failure = ""): void {
    const dismiss = () => {
      browserStorage.set(DISMISSED_KEY, [offer.snapshot, ...dismissed()].slice(0, DISMISSALS_KEPT));
      this.hide();
    };
    this.shown = offer;
    this.text.title = offer.variables.join(", ");
    this.show(failure || offerWords(offer), {
      "Restore variables": () => void this.restore(offer),
      Dismiss: dismiss,
    });
  }

  private async restore(offer: RestoreOffer): Promise<void> {
    this.shown = "restore";
    this.requests += 1;
    this.show("Restoring the variables…", {});
    try {
      const done = await restoreApi.restore(this.states.path, offer.snapshot);
      await this.joinKernel();
      this.showResult(done);
    } catch (error) {
      this.showOffer(offer, messageOf(error));
    }
    this.states.statesMayHaveChanged();
  }

  /** If the notebook had no kernel, the server has started one, and Lab does not yet know. */
  private async joinKernel(): Promise<void> {
    const { sessionContext } = this.panel;
    if (sessionContext.session?.kernel) return;
    await sessionContext.sessionManager.refreshRunning();
    const session = await sessionContext.sessionManager.findByPath(sessionContext.path);
    if (session?.kernel) await sessionContext.changeKernel({ id: session.kernel.id });
  }

  private showResult({ variables, variables_left_out }: RestoredVariables): void {
    const rerun = () => {
      this.hide();
      this.rerun(variables_left_out.map((one) => one.name));
    };
    const offersRerun = variables_left_out.length > 0;
    this.shown = "restore";
    this.show(`${restoredWords(variables)} ${leftOutWords(variables_left_out)}`, {
      ...(offersRerun && { "Rerun the cells that made them": rerun }),
      Close: () => this.hide(),
    });
  }

  private forgetResult(): void {
    const isRestoring = this.shown === "restore" && !this.buttons.hasChildNodes();
    if (!isRestoring) this.hide();
  }

  private show(text: string, actions: Record<string, () => void>): void {
    const hadFocus = this.bar.node.contains(document.activeElement);
    const buttons = Object.entries(actions).map(([textContent, onclick]) =>
      Object.assign(document.createElement("button"), { textContent, onclick }),
    );
    this.text.textContent = text.replaceAll("`", "");
    this.buttons.replaceChildren(...buttons);
    this.bar.show();
    this.bar.node.tabIndex = -1;
    if (hadFocus) (buttons[0] ?? this.bar.node).focus();
  }

  private hide(): void {
    if (this.bar.node.contains(document.activeElement)) this.panel.content.activate();
    this.shown = null;
    this.bar.hide();
  }
}

function dismissed(): string[] {
  return browserStorage.get<string[]>(DISMISSED_KEY) ?? [];
}
