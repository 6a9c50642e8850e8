// Finds the word at the caret that can be completed, and formats its replacement.

export interface Token {
  sign: "@" | "/";
  /** The index of the sign in the text. */
  start: number;
  /** What follows the sign, up to the caret. */
  typed: string;
}

const LONGEST_TOKEN = 300;

/** `/` counts only at the start of the message, and `@` only at the start of a word. */
export function tokenAt(text: string, caret: number): Token | null {
  const near = text.slice(Math.max(0, caret - LONGEST_TOKEN), caret);
  const word = near.split(/[\s(]/).at(-1) ?? "";
  const start = caret - word.length;
  const typed = word.slice(1);
  if (word.startsWith("@")) return { sign: "@", start, typed };
  return word.startsWith("/") && start === 0 ? { sign: "/", start, typed } : null;
}

/** Formats a path as Markdown code. The fence must be longer than any run of backticks inside. */
export function inBackticks(path: string): string {
  const longest = Math.max(0, ...(path.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${path} ${fence}` : `${fence}${path}${fence}`;
}
