// The word at the caret that can be completed, and what takes its place.

export interface Token {
  sign: "@" | "/";
  /** Where the sign is. */
  start: number;
  /** What follows the sign, up to the caret. */
  typed: string;
}

const LONGEST_TOKEN = 300;

/** A command begins the message. A file's name begins a word, so an e-mail address is none. */
export function tokenAt(text: string, caret: number): Token | null {
  const near = text.slice(Math.max(0, caret - LONGEST_TOKEN), caret);
  const word = near.split(/[\s(]/).at(-1) ?? "";
  const start = caret - word.length;
  const typed = word.slice(1);
  if (word.startsWith("@")) return { sign: "@", start, typed };
  return word.startsWith("/") && start === 0 ? { sign: "/", start, typed } : null;
}

/** As Markdown code, which needs more backticks around it than it has in a row inside. */
export function inBackticks(path: string): string {
  const longest = Math.max(0, ...(path.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${path} ${fence}` : `${fence}${path}${fence}`;
}
