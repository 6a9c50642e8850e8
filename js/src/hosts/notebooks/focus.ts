// Tells the panel which notebook, cell and selection the user is looking at.
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { Host } from "../../client/host";
import type { Focus } from "../../protocol/generated";
import { asOneUndoStep, savedId } from "./cells";

const SELECTION_CHARACTERS = 20_000;
const DEBOUNCE_MS = 60;

/** For an inline panel, pass its `element`: it then follows the notebook that contains it. */
export function notebookHost(tracker: INotebookTracker, element?: HTMLElement): Partial<Host> {
  const inView = () => {
    const panel = element
      ? tracker.find(({ node }) => node.contains(element))
      : tracker.currentWidget;
    return panel?.isVisible && panel.context.isReady ? panel : null;
  };
  return {
    focus() {
      const panel = inView();
      return panel && focusOf(panel, element);
    },
    watchFocus(changed, signal) {
      let timer = 0;
      const scheduleChanged = () => {
        clearTimeout(timer);
        timer = window.setTimeout(changed, DEBOUNCE_MS);
      };
      const signals = [tracker.currentChanged, tracker.activeCellChanged, tracker.selectionChanged];
      for (const source of signals) source.connect(scheduleChanged);
      // Lab has no signal for a selection in an editor, or for a tab that covers another.
      for (const type of ["selectionchange", "focusin"]) {
        document.addEventListener(type, scheduleChanged, { signal });
      }
      scheduleChanged();
      signal.addEventListener("abort", () => {
        clearTimeout(timer);
        for (const source of signals) source.disconnect(scheduleChanged);
      });
    },
    insertCell(source, language) {
      const notebook = inView()?.content;
      const cells = notebook?.model?.sharedModel;
      if (!notebook || !cells) return;
      const index = notebook.activeCellIndex + 1;
      const cell = ["markdown", "md"].includes(language)
        ? { cell_type: "markdown", source }
        : { cell_type: "code", source, metadata: { trusted: true } };
      asOneUndoStep(cells, () => cells.insertCell(index, cell));
      notebook.deselectAll();
      notebook.activeCellIndex = index;
      void notebook.scrollToItem(index);
    },
  };
}

function focusOf({ content, context }: NotebookPanel, element?: HTMLElement): Focus {
  const path = context.localPath;
  const cell = content.activeCell;
  if (!cell || (element && cell.node.contains(element))) {
    return { path, cell_id: null, cell_number: null, selection: "" };
  }
  const { editor } = cell;
  const range = editor?.getSelection();
  const ends =
    editor && range ? [range.start, range.end].map((end) => editor.getOffsetAt(end)) : [0];
  const selected = content.selectedCells.map(({ model }) => model.sharedModel.getSource());
  const selection =
    selected.length > 1
      ? selected.join("\n\n")
      : cell.model.sharedModel.getSource().slice(Math.min(...ends), Math.max(...ends));
  return {
    path,
    cell_id: savedId(context.model, cell.model) ?? null,
    cell_number: content.activeCellIndex + 1,
    selection: selection.slice(0, SELECTION_CHARACTERS).toWellFormed(),
  };
}
