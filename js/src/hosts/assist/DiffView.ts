import { language } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { Cell } from "@jupyterlab/cells";
import { type CodeMirrorEditor, jupyterTheme } from "@jupyterlab/codemirror";
import { DIFF_LIMITS } from "./texts";

/** A read-only view of a proposal. It is not the cell's editor, so the user's text is untouched. */
export class DiffView {
  readonly node = document.createElement("div");
  private readonly view = new EditorView({ parent: this.node });
  private shown: { original: string; proposed: string } | null = null;

  constructor() {
    this.node.className = "paddock-edit-diff";
    this.node.hidden = true;
  }

  show(cell: Cell, original: string, proposed: string): void {
    this.node.hidden = false;
    if (this.shown?.original === original && this.shown.proposed === proposed) return;
    this.shown = { original, proposed };
    const cellsLanguage = (cell.editor as CodeMirrorEditor | null)?.state.facet(language);
    const extensions = [
      jupyterTheme,
      cellsLanguage?.extension ?? [],
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Proposed change", tabindex: "0" }),
      unifiedMergeView({
        original,
        mergeControls: false,
        gutter: false,
        collapseUnchanged: { margin: 2, minSize: 3 },
        diffConfig: DIFF_LIMITS,
      }),
    ];
    this.node.toggleAttribute("data-new-cell", original === "");
    this.view.setState(EditorState.create({ doc: proposed, extensions }));
  }

  hide(): void {
    this.node.hidden = true;
  }

  dispose(): void {
    this.view.destroy();
  }
}
