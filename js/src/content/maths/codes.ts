// The characters that matter to maths, as micromark numbers them.
import type { Code } from "micromark-util-types";

export const DOLLAR = 36;
export const BACKSLASH = 92;
export const BACKTICK = 96;

// Micromark gives tabs and line ends negative codes, and the end of the text null.
export const isLineEnd = (code: Code) => code === null || code < -2;
export const isSpace = (code: Code) => code === null || code < 0 || code === 32;

export function isOneOf(characters: RegExp, code: Code): boolean {
  return code !== null && code > 0 && characters.test(String.fromCharCode(code));
}
