import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import { type PluggableList, unified } from "unified";
import { remarkDollarMath } from "./dollarMath";

export const SYNTAX: PluggableList = [
  // With single tildes on, "~5 to ~10" would be struck through.
  [remarkGfm, { singleTilde: false }],
  [remarkMath, { singleDollarTextMath: false }],
  remarkDollarMath,
];

const parser = unified().use(remarkParse).use(SYNTAX);

// "2" after a list is a paragraph until its dot arrives, and then it joins that list.
const UNSETTLED_BLOCKS = 2;

/** A growing text in top-level blocks, which joined make the text. */
export interface Blocks {
  /** No later text can change these. */
  settled: string[];
  unsettled: string[];
  /** Links and footnotes are defined for the whole text, so it cannot be drawn in parts. */
  hasDefinitions: boolean;
}

export const NO_BLOCKS: Blocks = { settled: [], unsettled: [], hasDefinitions: false };

/** Parses only the unsettled end, so a reply's cost grows with its length and no faster. */
export function extend(before: Blocks, text: string): Blocks {
  const tail = text.slice(before.settled.reduce((sum, block) => sum + block.length, 0));
  const nodes = parser.parse(tail).children;
  const lineStarts = nodes.map((node) => tail.lastIndexOf("\n", node.position?.start.offset) + 1);
  const starts = [0, ...lineStarts.slice(1)];
  const blocks = starts.map((start, index) => tail.slice(start, starts[index + 1]));
  const defines = nodes.some(({ type }) => type === "definition" || type === "footnoteDefinition");
  return {
    settled: [...before.settled, ...blocks.slice(0, -UNSETTLED_BLOCKS)],
    unsettled: blocks.slice(-UNSETTLED_BLOCKS),
    hasDefinitions: before.hasDefinitions || defines,
  };
}
