import fc from "fast-check";
import { expect, test } from "vitest";
import { followRange, mergeTexts, withUnreachedLines } from "./texts";

test("changes to different lines are merged, and changes to the same line are not", () => {
  expect(mergeTexts("a\nb\nc", "A\nb\nc\nd", "a\nb\nC")).toBe("A\nb\nC\nd");
  expect(mergeTexts("a\nb\nc", "a\nb!\nc", "a\nB\nc")).toBeNull();
  expect(mergeTexts("a\nb\nc", "a\nb\nmine\nc", "a\nB")).toBeNull();
  expect(mergeTexts("", "mine", "proposed")).toBeNull();
});

test("a merge keeps every line that the user wrote", () => {
  const lines = (...own: string[]) => fc.array(fc.constantFrom("a", "b", "c", "", ...own));
  const property = fc.property(lines(), lines("mine"), lines("new"), (base, users, proposed) => {
    const merged = mergeTexts(base.join("\n"), users.join("\n"), proposed.join("\n"));
    const mine = (some: string[]) => some.filter((line) => line === "mine");
    if (merged !== null) expect(mine(merged.split("\n"))).toEqual(mine(users));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a selection follows its text", () => {
  expect(followRange({ from: 4, to: 7 }, "one two", "# x\none two")).toEqual({ from: 8, to: 11 });
});

test("lines that the model has not reached do not look deleted", () => {
  expect(withUnreachedLines("one\ntwo\nthree", "one\ntw")).toBe("one\ntwo\nthree");
  expect(withUnreachedLines("one\ntwo\nthree", "1\ntwo\n3")).toBe("1\ntwo\n3\nthree");
});
