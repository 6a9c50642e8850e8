import { expect, test } from "vitest";
import { FileIndex } from "./fileIndex";
import { inBackticks, tokenAt } from "./tokens";

async function search(paths: string[], typed: string, signal = new AbortController().signal) {
  const index = await FileIndex.of({ paths: paths.join("\n"), is_cut: false });
  return index.search(typed, signal);
}

test.each([
  ["see @da", { sign: "@", start: 4, typed: "da" }],
  ["one\n(@", { sign: "@", start: 5, typed: "" }],
  ["/comp", { sign: "/", start: 0, typed: "comp" }],
  ["write to a@b", null],
  ["look in /tmp", null],
  ["/tmp is full", null],
])("the token at the end of %j", (text, token) => {
  expect(tokenAt(text, text.length)).toEqual(token);
});

test("a path with backticks stays one piece of code", () => {
  expect([inBackticks("a b.csv"), inBackticks("a`b")]).toEqual(["`a b.csv`", "`` a`b ``"]);
});

test("a match in the name beats one in the folder, and a whole one beats a scattered one", async () => {
  const ranked = [
    "x/Sales.csv",
    "long/sales.csv",
    "all_sales.py",
    "sales/a",
    "s_a_l_e_s",
    "s/a/l/es",
  ];
  expect(await search([...ranked.toReversed(), "other"], "sales")).toEqual(ranked);
});

test("an accent matches however it is encoded", async () => {
  expect(await search(["cafe\u0301.csv"], "café")).toEqual(["cafe\u0301.csv"]);
});

test("a search of many files finds the best, and can be given up", async () => {
  const paths = Array.from({ length: 30_000 }, (_, n) => `data/part-${n}.csv`);
  expect((await search(paths, "29999"))[0]).toBe("data/part-29999.csv");
  await expect(search(paths, "1", AbortSignal.abort())).rejects.toThrow();
});
