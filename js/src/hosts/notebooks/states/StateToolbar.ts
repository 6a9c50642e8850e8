import { Notification } from "@jupyterlab/apputils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { NotebookStates } from "./NotebookStates";
import { goToCell } from "./runStale";
import { isOutOfDate, needsRun, summarise } from "./summary";

const NAME = "paddock-states";
const NARROW_PIXELS = 950;
const EXPLANATION_MS = 10_000;
const RUN_HINT = "Run stale cells, and whatever they need";
const RUNNING_HINT = "Running the stale cells. To stop, interrupt the kernel.";

/** The count of stale cells and the button that runs them, in the toolbar of one view. */
export class StateToolbar {
  private readonly item = new Widget();
  private readonly count = document.createElement("button");
  private readonly run = document.createElement("button");

  constructor(
    private readonly panel: NotebookPanel,
    private readonly states: NotebookStates,
    runStale: () => void,
  ) {
    this.count.addEventListener("click", () => this.showNextOrExplain());
    this.run.addEventListener("click", () => {
      if (this.run.ariaDisabled !== "true") runStale();
    });
    this.run.className = "paddock-run-stale";
    this.item.addClass(NAME);
    this.item.node.append(this.count, this.run);
    const { toolbar } = panel;
    if (!toolbar.insertAfter("cellType", NAME, this.item)) toolbar.addItem(NAME, this.item);
    const resizing = new ResizeObserver(() => {
      this.item.toggleClass("paddock-narrow", panel.node.clientWidth < NARROW_PIXELS);
    });
    resizing.observe(panel.node);
    panel.disposed.connect(() => resizing.disconnect());
    // The panel is passed as the receiver, so that Lumino disconnects this when it is disposed.
    states.changed.connect(() => this.draw(), panel);
    this.draw();
  }

  private draw(): void {
    const { knowledge, isEnabled, isRunningHere } = this.states;
    const summary = isEnabled ? summarise(knowledge) : null;
    this.item.setHidden(summary === null);
    if (!summary) return;
    const hint = this.outOfDateIndices().length > 0 ? " Click to go to the next one." : "";
    this.count.textContent = summary.text;
    this.count.title = summary.explanation + hint;
    this.count.dataset.icon = summary.icon ?? "none";

    const status = knowledge.type === "known" ? knowledge : null;
    const isRunning = isRunningHere || (status?.is_running_stale ?? false);
    // While waiting for the server the button stays as it was, so that it does not blink.
    if (isRunning || knowledge.type !== "waiting" || !this.run.textContent) {
      const hasWork = status?.cells.some(needsRun);
      const isHidden = !isRunning && !(hasWork && status?.can_run_stale);
      if (isHidden && document.activeElement === this.run) this.count.focus();
      this.run.hidden = isHidden;
    }
    this.run.textContent = isRunning ? "Running…" : "Run stale cells";
    this.run.title = isRunning ? RUNNING_HINT : RUN_HINT;
    this.run.ariaDisabled = String(isRunning);
  }

  private showNextOrExplain(): void {
    const indices = this.outOfDateIndices();
    const next = indices.find((index) => index > this.panel.content.activeCellIndex) ?? indices[0];
    if (next !== undefined) {
      goToCell(this.panel, next);
    } else {
      Notification.info(this.count.title, { autoClose: EXPLANATION_MS });
      this.states.statesMayHaveChanged();
    }
  }

  private outOfDateIndices(): number[] {
    return this.panel.content.widgets.flatMap(({ model }, index) => {
      const status = this.states.cells.get(model);
      return status && isOutOfDate(status) ? [index] : [];
    });
  }
}
