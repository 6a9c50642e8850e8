import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checksumOf } from "./checksum";
import { cellsToMark, type ShownCell, summarise } from "./summary";

const STATES = ["fresh", "edited", "stale", "not_run", "unknown"] as const;

function cellsIn(states: string[]): ShownCell[] {
  const cell = { id: "", reason: "", isBlank: false, looksRun: true };
  return states.map((state) =>
    state === "running"
      ? { ...cell, state: "not_run", isRunning: true }
      : { ...cell, state, isRunning: false },
  );
}

function textOf(cells: ShownCell[]) {
  const status = { can_run_stale: true, is_running_stale: false, note: "", checksum: 0 };
  return summarise({ type: "known", cells, ...status })?.text;
}

test.each([
  ["fresh fresh", "No stale cells", ""],
  ["not_run not_run", "Not run yet", ""],
  ["fresh not_run", "1 not run", "not_run"],
  ["edited stale stale not_run", "3 stale", "edited stale stale not_run"],
  ["fresh unknown", "1 unknown", "unknown"],
  ["stale unknown", "1 stale, the rest unknown", "stale unknown"],
  ["edited unknown unknown", "1 edited, the rest unknown", "edited"],
  ["unknown not_run", "1 not run, the rest unknown", "not_run"],
  ["fresh running running", "2 running", ""],
  ["running stale", "1 stale", "stale"],
  ["unknown", "Cell states unknown", ""],
])("%s reads as %s", (states, text, marked) => {
  const cells = cellsIn(states.split(" "));
  expect(textOf(cells)).toBe(text);
  expect([...cellsToMark(cells)].map(({ state }) => state).join(" ")).toBe(marked);
});

test("only a notebook whose every cell is fresh is called free of stale cells", () => {
  const property = fc.property(fc.array(fc.constantFrom(...STATES), { minLength: 1 }), (states) => {
    const isFresh = states.every((state) => state === "fresh");
    expect(textOf(cellsIn(states)) === "No stale cells").toBe(isFresh);
  });
  fc.assert(property, { seed: 1 });
});

test("blank cells are neither marked nor counted", () => {
  const blank = cellsIn([...STATES]).map((cell) => ({ ...cell, isBlank: true }));
  expect(textOf(blank)).toBeUndefined();
  expect(textOf([...blank, ...cellsIn(["fresh"])])).toBe("No stale cells");
  expect(cellsToMark(blank).size).toBe(0);
});

test("the checksum is zlib's", () => {
  const cells = [
    { count: 3, source: "größe = '🙂'" },
    { count: null, source: "" },
  ];
  expect(checksumOf(cells)).toBe(crc32(["3", "größe = '🙂'", "0", "", ""].join("\0")));
});
