import { Notification } from "@jupyterlab/apputils";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { Spent } from "../../protocol/generated";
import { describeCost } from "./cost";
import { addStyles } from "./styles";

const NAME = "paddock-completion";
const PROBLEM_MS = 10_000;

/** Shows what completion has cost today, in each notebook's toolbar: Notebook 7 has no status bar. */
export class CompletionLabels {
  private readonly labels = new WeakMap<NotebookPanel, Widget>();
  private isShown = false;
  private text = "Completion is on";
  private explanation = "Paddock suggests text when you pause in a cell.";
  private toldProblem: string | null = null;

  constructor(private readonly tracker: INotebookTracker) {
    addStyles();
    tracker.widgetAdded.connect(() => this.draw());
  }

  setShown(isShown: boolean): void {
    this.isShown = isShown;
    this.draw();
  }

  report(engineName: string, today: Spent, problem: string | null): void {
    if (problem) {
      this.reportProblem(problem);
      return;
    }
    this.text = `Completion: ${describeCost(today)}`;
    this.explanation = `What inline completion has used today. It asks ${engineName}.`;
    this.draw();
  }

  /** The same problem would come at every pause, so only its first time raises a notification. */
  reportProblem(problem: string): void {
    if (this.isShown && problem !== this.toldProblem) {
      Notification.warning(`No completion. ${problem}`, { autoClose: PROBLEM_MS });
      this.toldProblem = problem;
    }
    this.text = "Completion failed";
    this.explanation = problem;
    this.draw();
  }

  private draw(): void {
    this.tracker.forEach((panel) => {
      const label = this.labels.get(panel) ?? this.add(panel);
      label.setHidden(!this.isShown);
      Object.assign(label.node, { textContent: this.text, title: this.explanation });
    });
  }

  private add(panel: NotebookPanel): Widget {
    const label = new Widget();
    label.addClass(NAME);
    if (!panel.toolbar.insertAfter("spacer", NAME, label)) panel.toolbar.addItem(NAME, label);
    this.labels.set(panel, label);
    return label;
  }
}
