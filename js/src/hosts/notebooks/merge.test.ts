import fc from "fast-check";
import { expect, test } from "vitest";
import { type CellState, merge, mergeMetadata } from "./merge";

/** "a:1" is the cell with the id "a" and the source "1". ":1" has no id. */
function cells(text: string): CellState[] {
  return text.split(" ").map((word) => {
    const [id, source = "", count] = word.split(":");
    return {
      id: id || undefined,
      type: "code",
      source,
      count: Number(count) || null,
      metadata: {},
    };
  });
}

function sources(...versions: [CellState[], CellState[], CellState[]]): string[] {
  return merge(...versions).map(
    ({ mine, theirs, takesSource }) => (takesSource || !mine ? theirs : mine)?.source ?? "",
  );
}

test.each([
  ["edits of different cells", "a:1 b:2", "a:mine b:2", "a:1 b:theirs", "mine theirs"],
  ["edits of one cell", "a:1 b:2", "a:mine b:2", "a:theirs b:2", "mine theirs 2"],
  ["new cells of both", "a:1 b:2", "a:1 m:mine b:2", "a:1 b:2 t:theirs", "1 mine 2 theirs"],
  ["deletions of both", "a:1 b:2 c:3", "b:2 c:3", "a:1 b:2", "2"],
  ["a deletion of what the other edited", "a:1 b:2", "a:mine", "b:theirs", "mine theirs"],
  ["their move", "a:1 b:2", "a:1 m:mine b:2", "b:2 a:1", "2 1 mine"],
  ["my move", "a:1 b:2", "b:2 a:1", "a:1 b:2 t:theirs", "2 theirs 1"],
  ["a cell that reached both", "a:1", "a:1 n:new", "a:1 n:new", "1 new"],
  ["a file with no ids", "a:1 b:2 c:3", "a:mine b:2 c:3", ":1 :theirs :3 :4", "mine theirs 3 4"],
])("%s", (_, base, mine, theirs, merged) => {
  expect(sources(cells(base), cells(mine), cells(theirs)).join(" ")).toBe(merged);
});

test("the outputs are those of the later run", () => {
  const merged = merge(
    cells("a:1:4 b:2:5 c:3"),
    cells("a:1:4 b:2:6 c:3:8"),
    cells("a:1:1 b:2:5 c:3:9"),
  );
  expect(merged.map((cell) => cell.takesOutputs)).toEqual([true, false, true]);
});

test("metadata keeps the changes of both", () => {
  const merged = mergeMetadata({ a: 1, b: 1, c: 1 }, { a: 2, b: 1, c: 1 }, { a: 3, b: 3, d: 3 });
  expect(merged).toEqual({ a: 2, b: 3, d: 3 });
});

test("nothing that either wrote is lost, and an unchanged side gives the other", () => {
  const version = (name: string) =>
    fc
      .uniqueArray(fc.tuple(fc.constantFrom(..."abcdef"), fc.boolean()), {
        minLength: 1,
        selector: ([id]) => id,
      })
      .map((list) => cells(list.map(([id, is]) => `${id}:${id}${is ? name : ""}`).join(" ")));
  const base = cells("a:a b:b c:c d:d");
  const written = (version: CellState[]) => version.map((cell) => cell.source);
  fc.assert(
    fc.property(version("-mine"), version("-theirs"), (mine, theirs) => {
      const news = written([...mine, ...theirs]).filter((text) => !written(base).includes(text));
      expect(sources(base, mine, theirs)).toEqual(expect.arrayContaining(news));
      expect(sources(base, base, theirs)).toEqual(written(theirs));
      expect(sources(base, mine, base)).toEqual(written(mine));
    }),
    { seed: 1, numRuns: 500 },
  );
});
