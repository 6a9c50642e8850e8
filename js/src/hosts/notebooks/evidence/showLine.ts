import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { Cell } from "@jupyterlab/cells";
import type { IDocumentWidget } from "@jupyterlab/docregistry";
import type { LineAddress } from "../../../client/evidence";
import { openDocument } from "../../openDocument";

type TextEditor = IDocumentWidget & { content: { editor: NonNullable<Cell["editor"]> } };

/** Opens the file in the text editor, even if it usually has a viewer, and selects the line. */
export async function showLine(app: JupyterFrontEnd, { path, line }: LineAddress) {
  const widget = await openDocument<TextEditor>(app, path, "Editor");
  if (!widget) return;
  await Promise.all([widget.context.ready, widget.revealed]);
  const { editor } = widget.content;
  const text = editor.getLine(line - 1);
  if (text === undefined) throw new Error(`${path} no longer has a line ${line}.`);
  const start = { line: line - 1, column: 0 };
  editor.setSelection({ start, end: { ...start, column: text.length } });
  editor.revealPosition(start);
  editor.focus();
}
