import fc from "fast-check";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { expect, test } from "vitest";
import { extend, NO_BLOCKS, SYNTAX } from "./blocks";

const parser = unified().use(remarkParse).use(SYNTAX);

function nodes(text) {
  const withoutPositions = (key, value) => (key === "position" ? undefined : value);
  return JSON.parse(JSON.stringify(parser.parse(text).children, withoutPositions));
}

function formulas(node) {
  return node.type === "inlineMath" ? [node.value] : (node.children ?? []).flatMap(formulas);
}

test.each([
  ["$5 or $10", []],
  ["from $5-$10, or US$5/US$10", []],
  ["it is 5$ or 10$ here", []],
  ["set $HOME and $PATH", []],
  ["costs $5, see `a$b`", []],
  ["\\$x\\$", []],
  ["$x$", ["x"]],
  ["costs $5 and $x^2$ grows", ["x^2"]],
  ["$2 + 2$ and $a_1 * b_2 * c$", ["2 + 2", "a_1 * b_2 * c"]],
  ["$\\$5 + x$", ["\\$5 + x"]],
  ["inline $$a + b$$ too", ["a + b"]],
  ["$$a$$ begins a sentence", ["a"]],
  ["in $HOME/$USER, $dir/$name or $A$B", []],
  ["the $n$th of $x$/$y$", ["n", "x", "y"]],
  ["so \\(a_1 * b_2\\) and \\( c \\\\) \\)", ["a_1 * b_2", " c \\\\) "]],
  ["so \\[x^2\n- y\\] holds", []],
  ["so \\[x^2 -\ny\\] holds", ["x^2 -\ny"]],
  ["see \\[1\\] and rows\\[first_one\\]", []],
  ["an open \\( and `\\(code\\)`", []],
])("the maths in %j is %j", (text, expected) => {
  expect(nodes(text).flatMap(formulas)).toEqual(expected);
});

/** The top-level blocks, with a formula as its source, a paragraph as "P", and a container as a list. */
function outline(text) {
  const describe = (node) => {
    if (node.type === "math") return node.value.trim();
    return node.type === "paragraph" ? "P" : node.children.map(describe);
  };
  return nodes(text).map(describe);
}

const ALIGNED = "\\begin{aligned}\na &= b \\\\[2pt]\n+ c\n\\end{aligned}";

test.each([
  [`$$${ALIGNED}$$\n\nThe rest`, [ALIGNED, "P"]],
  [`$$${ALIGNED}\n$$\nThe rest`, [ALIGNED, "P"]],
  [`So:\n$$\n${ALIGNED}$$ where *b* is\n\nThe rest`, ["P", ALIGNED, "P", "P"]],
  [`So:\n\\[\n${ALIGNED}\n\\]\nThe rest`, ["P", ALIGNED, "P"]],
  ["So:\n$$x$$ \nThe rest", ["P", "x", "P"]],
  ["\\[x\\]", ["x"]],
  ["$$\\$5 + x\\$$$", ["\\$5 + x\\$"]],
  ["$$\nx\n\ny\n$$", ["x\n\ny"]],
  ["$$x never ends\n\nThe rest", ["x never ends", "P"]],
  ["$$$ is dear", ["P"]],
  ["> $$a\n> b$$\n> The rest", [["a\nb", "P"]]],
  ["- $$a\n  b$$\n- $$c\nThe rest", [[["a\nb"], ["c"]], "P"]],
])("the blocks of %j are %j", (text, expected) => {
  expect(outline(text)).toEqual(expected);
});

const PIECES = [
  ...["$$a\nb$$", "$$a\n+ b$$ and so", "$$a", "\\[\na\n\\]", "$$a$$", "$$a$$ b"],
  ...["# Title", "Some *prose*\nover lines", "1. one", "2. two", "- item", "   indented"],
  ...["```py\na = 1\n\nb = 2\n```", "$$\nx\n\ny\n$$", "| a |\n| - |\n| 1 |", "> quote", "---"],
];

test("streamed in any pieces, the blocks mean what the whole text means", () => {
  const line = fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom("\n", "\n\n", "\r\n\r\n"));
  const texts = fc.array(line, { maxLength: 12 }).map((lines) => lines.flat().join(""));
  const property = fc.property(texts, fc.integer({ min: 1, max: 20 }), (text, step) => {
    let blocks = NO_BLOCKS;
    for (let end = step; end < text.length + step; end += step) {
      blocks = extend(blocks, text.slice(0, end));
    }
    const all = [...blocks.settled, ...blocks.unsettled];
    expect(all.join("")).toBe(text);
    expect(all.flatMap(nodes)).toEqual(nodes(text));
  });
  fc.assert(property, { seed: 1 });
});

test("only the last two blocks are parsed again", () => {
  const blocks = extend(NO_BLOCKS, "a\n\nb\n\nc\n\nd");
  expect(blocks).toMatchObject({ settled: ["a\n\n", "b\n\n"], unsettled: ["c\n\n", "d"] });
});

test("a link's definition is noticed", () => {
  expect(extend(NO_BLOCKS, "[a][1]\n\n[1]: https://example.org").hasDefinitions).toBe(true);
});
