import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import { type PluggableList, unified } from "unified";
import { remarkMathsSyntax } from "./maths/syntax";

export const SYNTAX: PluggableList = [
  // With single tildes on, "~5 to ~10" would be struck through.
  [remarkGfm, { singleTilde: false }],
  [remarkMath, { singleDollarTextMath: false }],
  remarkMathsSyntax,
];

const parser = unified().use(remarkParse).use(SYNTAX);

// "2" after a list is a paragraph until its dot arrives, and then it joins that list.
const UNSETTLED_BLOCKS = 2;

/** A streaming text, split into top-level blocks. Joining the blocks gives the text back. */
export interface Blocks {
  /** No later text can change these. */
  settled: string[];
  unsettled: string[];
  /** Link and footnote definitions apply to the whole text, so it must be rendered in one piece. */
  hasDefinitions: boolean;
}

export const NO_BLOCKS: Blocks = { settled: [], unsettled: [], hasDefinitions: false };

/** Parses only the unsettled blocks, which keeps the total cost linear in the reply's length. */
export function extend(before: Blocks, text: string): Blocks {
  const tail = text.slice(before.settled.reduce((sum, block) => sum + block.length, 0));
  const nodes = parser.parse(tail).children;
  // Text that follows a formula on its last line stays in the formula's block.
  const lineStarts = nodes
    .filter(({ position }, index) => position?.start.line !== nodes[index - 1]?.position?.end.line)
    .map((node) => tail.lastIndexOf("\n", node.position?.start.offset) + 1);
  const starts = [0, ...lineStarts.slice(1)];
  const blocks = starts.map((start, index) => tail.slice(start, starts[index + 1]));
  const defines = nodes.some(({ type }) => type === "definition" || type === "footnoteDefinition");
  return {
    settled: [...before.settled, ...blocks.slice(0, -UNSETTLED_BLOCKS)],
    unsettled: blocks.slice(-UNSETTLED_BLOCKS),
    hasDefinitions: before.hasDefinitions || defines,
  };
}
