import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { Cell, ICodeCellModel } from "@jupyterlab/cells";
import type { CompletionHandler, IInlineCompletionItem } from "@jupyterlab/completer";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { Widget } from "@lumino/widgets";
import { assistApi } from "../../client/assist";
import { messageOf } from "../../client/http";
import { CompletionLabels } from "./CompletionLabels";
import { kernelPath, sourceOf, surroundings } from "./context";

const AROUND_CURSOR_CHARACTERS = 4000;
// The server ends an idle process, so it is asked to start one again after this long.
const WARM_MS = 300_000;

/** Paddock's side of Lab's inline completer. It is loaded only once the user has turned it on. */
export class Completer {
  private readonly labels: CompletionLabels;
  private isOn = false;
  private warmed = { state: "", at: 0 };
  private latest: { token: string; texts: AsyncGenerator<string>; abort: AbortController } | null =
    null;
  private requestCount = 0;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly tracker: INotebookTracker,
  ) {
    this.labels = new CompletionLabels(tracker);
    for (const type of ["focusin", "keyup"]) {
      document.addEventListener(type, () => this.warmIfNeeded(), true);
    }
  }

  setOn(isOn: boolean): void {
    this.isOn = isOn;
    this.labels.setShown(isOn);
    if (!isOn) this.latest?.abort.abort();
    this.warmIfNeeded();
  }

  /** Resolves at the first text, because an empty suggestion would already take the Tab key. */
  async fetch(
    request: CompletionHandler.IRequest,
    widget: Widget,
  ): Promise<IInlineCompletionItem[]> {
    this.latest?.abort.abort();
    const panel = this.tracker.find((one) => one === widget);
    const cell = panel?.content.activeCell;
    // Lab also asks when the agent changes a cell, and when the cursor has moved on since the key.
    if (!panel || !cell || !isAtCursor(cell, request)) return [];
    const abort = new AbortController();
    abortWhenOutdated(cell, request, abort);
    const token = String(++this.requestCount);
    const texts = this.ask(panel, cell, request, abort);
    this.latest = { token, texts, abort };
    const first = await texts.next();
    return first.value ? [{ insertText: first.value, isIncomplete: true, token }] : [];
  }

  async *stream(token: string): AsyncGenerator<{ response: IInlineCompletionItem }> {
    if (this.latest?.token !== token) return;
    const { texts, abort } = this.latest;
    // Lab does not draw an update that comes before it has shown the first text.
    await new Promise((resolve) => setTimeout(resolve));
    for await (const insertText of texts) {
      if (!abort.signal.aborted) yield { response: { insertText } };
    }
  }

  /** Yields the suggestion so far. An empty text is the last, and withdraws the suggestion. */
  private async *ask(
    panel: NotebookPanel,
    cell: Cell,
    { text, offset }: CompletionHandler.IRequest,
    abort: AbortController,
  ): AsyncGenerator<string> {
    const question = {
      ...surroundings(this.app, panel, cell),
      before: text.slice(0, offset).slice(-AROUND_CURSOR_CHARACTERS),
      after: text.slice(offset, offset + AROUND_CURSOR_CHARACTERS),
    };
    try {
      for await (const line of assistApi.complete(question, abort.signal)) {
        if (line.type === "end") this.labels.report(line.engine_name, line.today, line.problem);
        if (abort.signal.aborted) return;
        if (line.text || line.type === "end") yield line.text;
      }
    } catch (error) {
      if (abort.signal.aborted) return;
      this.labels.reportProblem(messageOf(error));
      yield "";
    } finally {
      abort.abort();
    }
  }

  /** Once the user is in an editor, has the process started and, after any run, the variables read. */
  private warmIfNeeded(): void {
    const panel = this.tracker.currentWidget;
    if (!this.isOn || !panel?.content.activeCell?.editor?.hasFocus()) return;
    const state = stateOfRuns(panel);
    if (state === this.warmed.state && Date.now() - this.warmed.at < WARM_MS) return;
    this.warmed = { state, at: Date.now() };
    assistApi.warm({ purpose: "completion", path: kernelPath(this.app, panel) }).then(
      ({ engine_name, today }) => this.labels.report(engine_name, today, null),
      (error) => this.labels.reportProblem(messageOf(error)),
    );
  }
}

/** A text that changes whenever one of the notebook's cells has run, or its kernel is another. */
function stateOfRuns(panel: NotebookPanel): string {
  const counts = panel.content.widgets.flatMap(({ model }) => {
    const { executionCount, executionState } = model as Partial<ICodeCellModel>;
    return executionCount && executionState !== "running" ? [executionCount] : [];
  });
  return [panel.sessionContext.session?.kernel?.id, ...counts].join();
}

function isAtCursor(cell: Cell, { text, offset }: CompletionHandler.IRequest): boolean {
  const editor = cell.isDisposed ? null : cell.editor;
  if (!editor?.hasFocus() || sourceOf(cell) !== text) return false;
  return editor.getOffsetAt(editor.getCursorPosition()) === offset;
}

function abortWhenOutdated(
  cell: Cell,
  request: CompletionHandler.IRequest,
  abort: AbortController,
): void {
  const { signal } = abort;
  const check = () => {
    if (!isAtCursor(cell, request)) abort.abort();
  };
  const { contentChanged } = cell.model;
  contentChanged.connect(check);
  signal.addEventListener("abort", () => contentChanged.disconnect(check));
  // The editor learns of a moved cursor or focus only after these events.
  for (const type of ["selectionchange", "focusout"]) {
    document.addEventListener(type, () => setTimeout(check), { signal });
  }
}
