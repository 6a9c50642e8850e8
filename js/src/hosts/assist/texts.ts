// Compares and merges the versions of a cell's text.
import { diff } from "@codemirror/merge";
import { ChangeSet } from "@codemirror/state";

export interface Range {
  from: number;
  to: number;
}

/** `from` and `to` count lines. */
interface LineChange extends Range {
  lines: string[];
}

// Past this effort the comparison becomes coarser, so that a large cell cannot freeze the page.
export const DIFF_LIMITS = { scanLimit: 5000, timeout: 50 };
const FIRST_LINE_CODE = 0x100;

/** Applies both sides' changes to `base`. Returns null if they changed the same line. */
export function mergeTexts(base: string, users: string, proposed: string): string | null {
  if (users === base || users === proposed) return proposed;
  const lines = base.split("\n");
  const changes = [...lineChanges(lines, proposed), ...lineChanges(lines, users)];
  changes.sort((one, other) => one.from - other.from || one.to - other.to);
  const merged: string[][] = [];
  let position = 0;
  for (const change of changes) {
    if (change.from < position) return null;
    merged.push(lines.slice(position, change.from), change.lines);
    position = change.to;
  }
  return [...merged.flat(), ...lines.slice(position)].join("\n");
}

/** Each distinct line of `base` stands as one character, so that whole lines are compared. */
function lineChanges(base: string[], text: string): LineChange[] {
  const codes = new Map(base.map((line, at) => [line, String.fromCharCode(FIRST_LINE_CODE + at)]));
  const encode = (some: string[]) => some.map((line) => codes.get(line) ?? "?").join("");
  const lines = text.split("\n");
  return diff(encode(base), encode(lines), DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    lines: lines.slice(fromB, toB),
  }));
}

/** The smallest replacements that turn one text into the other, in the first text's positions. */
export function replacements(before: string, after: string): Array<Range & { insert: string }> {
  return diff(before, after, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
}

/** Where a range of `before` is in `after`. What was typed at its edges belongs to it. */
export function followRange(range: Range, before: string, after: string): Range {
  const changes = ChangeSet.of(replacements(before, after), before.length, "\n");
  return { from: changes.mapPos(range.from, -1), to: changes.mapPos(range.to, 1) };
}

/**
 * An unfinished answer, followed by the lines of the original that it has not reached. Otherwise
 * those would look deleted until the model had repeated them.
 */
export function withUnreachedLines(original: string, unfinished: string): string {
  if (!original) return unfinished;
  const lines = original.split("\n");
  const written = unfinished.split("\n");
  const last = written.pop() ?? "";
  let reached = 0;
  for (const line of written) {
    const found = lines.indexOf(line, reached);
    // A blank line says little about where the model is, unless it is the very next one.
    if (found === reached || (found > reached && line.trim())) reached = found + 1;
  }
  const isRepeating = lines[reached]?.startsWith(last) || !last;
  return [...written, ...(isRepeating ? [] : [last]), ...lines.slice(reached)].join("\n");
}
