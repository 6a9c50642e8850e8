// Brings an open text file up to date with the disk, without losing what the user typed.
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { type Editable, setSource } from "./cells";

interface ContextInternals {
  _lineEnding: string | null;
  _updateContentsModel(file: Contents.IModel): void;
}

/**
 * Returns false, and changes nothing, unless `mayReplace` still holds once the file has arrived.
 * Lab's own `revert` would drop what is typed while it fetches, and move the cursor to the top.
 */
export async function reloadText(
  context: DocumentRegistry.Context,
  contents: Contents.IManager,
  mayReplace: () => boolean,
): Promise<boolean> {
  const options = { type: "file", format: "text", content: true, hash: true } as const;
  const { path, model } = context;
  const version = () => `${context.contentsModel?.hash} ${context.contentsModel?.last_modified}`;
  const known = version();
  const file = await contents.get(path, options);
  // If it was saved meanwhile, the text that has arrived may be out of date.
  if (context.isDisposed || version() !== known || !mayReplace()) return false;
  const text: string = file.content;
  setSource(model as unknown as Editable, text.replace(/\r\n?/g, "\n"));
  const internals = context as unknown as ContextInternals;
  internals._lineEnding = ["\r\n", "\r"].find((ending) => text.includes(ending)) ?? null;
  internals._updateContentsModel(file);
  model.dirty = false;
  return true;
}

/** Whether `now` lacks a line that the user added to `base`, or has one that they removed. */
export function lacksEdits(base: string, edited: string, now: string): boolean {
  const [inBase, inEdited, inNow] = [countLines(base), countLines(edited), countLines(now)];
  return [...new Set([...inBase.keys(), ...inEdited.keys()])].some((line) => {
    const count = (counts: Map<string, number>) => counts.get(line) ?? 0;
    const wanted = count(inEdited);
    if (wanted > count(inBase)) return count(inNow) < wanted;
    return wanted < count(inBase) && count(inNow) > wanted;
  });
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split("\n")) {
    if (line.trim()) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}
