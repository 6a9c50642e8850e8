import { expect, test } from "vitest";
import { cellLink, variableLink, withLabels, withLinks } from "./mentions";

const CELL = cellLink("a (2).ipynb", "c1", 4);

test("a sent message shows its labels again, and they lead to the same links", () => {
  const sent = `Plot ${variableLink("a.ipynb", "df")} in ${CELL}`;
  const { text, mentions } = withLabels(sent);
  expect(text).toBe("Plot @df in @cell-4");
  expect(withLinks(text, mentions)).toBe(sent);
});

test("a link stays as it is if its label would lead elsewhere", () => {
  const other = cellLink("b.ipynb", "c9", 4);
  expect(withLabels(`${CELL} ${other}`).text).toBe(`@cell-4 ${other}`);
  const byHand = "See [the old plot](a.ipynb#cell-id=c1)";
  expect(withLabels(byHand).text).toBe(byHand);
});
