// Reading and changing the cells of an open notebook.
import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";
import type { INotebookModel } from "@jupyterlab/notebook";
import { JSONExt } from "@lumino/coreutils";

const FIRST_MINOR_WITH_IDS = 5;

export function isCode(cell: ICellModel): cell is ICodeCellModel {
  return cell.type === "code";
}

/** Lab makes up ids for an old notebook's cells, and does not save them. */
export function savedId(model: INotebookModel, cell: ICellModel): string | undefined {
  return model.nbformatMinor >= FIRST_MINOR_WITH_IDS ? cell.id : undefined;
}

export function isTrusted(model: INotebookModel): boolean {
  return [...model.cells].every((cell) => !isCode(cell) || cell.trusted);
}

/**
 * Call this before `setOutputs`. A change of trust clears the outputs, because those from a file
 * must not run their scripts, and because Lab would stop drawing text that is added to them.
 */
export function setTrust(cell: ICodeCellModel, trusted: boolean): void {
  if (cell.trusted !== trusted) cell.outputs.clear();
  cell.trusted = trusted;
  if (!trusted) cell.setMetadata("trusted", false);
}

/**
 * Serialises the notebook. Unless `whole` is set, outputs carry only their types, not their data.
 */
export function contentOf(model: INotebookModel, whole: boolean): Record<string, unknown> {
  const cells = [...model.cells].map((cell) => ({
    id: savedId(model, cell),
    cell_type: cell.type,
    source: cell.sharedModel.getSource(),
    metadata: cell.metadata,
    attachments: whole && !isCode(cell) ? cell.toJSON().attachments : undefined,
    ...(isCode(cell) && {
      execution_count: cell.executionCount,
      outputs: whole ? cell.outputs.toJSON() : kindsOf(cell),
    }),
  }));
  const { kernelspec, language_info } = model.metadata;
  return { cells, metadata: { kernelspec, language_info } };
}

function kindsOf({ outputs }: ICodeCellModel): unknown[] {
  return Array.from({ length: outputs.length }, (_, index) => {
    const output = outputs.get(index);
    if (output.type === "error") return { output_type: "error", ename: output.toJSON().ename };
    const data = Object.fromEntries(Object.keys(output.data).map((type) => [type, ""]));
    return { output_type: output.type, data };
  });
}

/** Returns the error from the cell's last run, or null if it succeeded or was interrupted. */
export function failureOf(cell: ICellModel): string | null {
  if (!isCode(cell)) return null;
  for (let index = cell.outputs.length - 1; index >= 0; index--) {
    if (cell.outputs.get(index).type !== "error") continue;
    const { ename, evalue } = cell.outputs.get(index).toJSON();
    return ename === "KeyboardInterrupt" ? null : [ename, evalue].filter(Boolean).join(": ");
  }
  return null;
}

/** Makes `change` its own undo step, separate from the user's edits just before or after it. */
export function asOneUndoStep(part: object, change: () => void): void {
  const { undoManager } = part as { undoManager?: { stopCapturing(): void } | null };
  undoManager?.stopCapturing();
  change();
  undoManager?.stopCapturing();
}

export type Editable = Pick<ICellModel, "sharedModel">;

/** Replaces only the lines that differ, so that a cursor elsewhere in the cell stays. */
export function setSource({ sharedModel }: Editable, source: string): void {
  const linesOf = (text: string) => text.split(/(?<=\n)/);
  const old = linesOf(sharedModel.getSource());
  const lines = linesOf(source);
  while (old.length > 0 && old.at(-1) === lines.at(-1)) {
    old.pop();
    lines.pop();
  }
  const first = old.findIndex((line, index) => line !== lines[index]);
  const kept = old.slice(0, first < 0 ? old.length : first).join("").length;
  asOneUndoStep(sharedModel, () =>
    sharedModel.updateSource(kept, old.join("").length, lines.join("").slice(kept)),
  );
}

/**
 * If the outputs only grew, appends the new part, so that earlier plots and widgets do not redraw.
 */
export function setOutputs({ outputs }: ICodeCellModel, wanted: IOutput[]): void {
  const shown = outputs.toJSON();
  const last = shown.length - 1;
  const grown = { ...wanted[last] } as IOutput;
  let rest = "";
  if (grown.output_type === "stream" && shown[last]?.output_type === "stream") {
    const { length } = String(shown[last].text);
    rest = String(grown.text).slice(length);
    grown.text = String(grown.text).slice(0, length);
  }
  const beginning = last < 0 ? [] : [...wanted.slice(0, last), grown];
  if (!JSONExt.deepEqual(shown, beginning)) {
    outputs.fromJSON(wanted);
    return;
  }
  if (rest) outputs.add({ ...grown, text: rest });
  for (const output of wanted.slice(shown.length)) outputs.add(output);
}
