// Wraps the figures of a Markdown text in <data> elements, which Markdown itself never makes.
import type { Element, ElementContent, Root, Text } from "hast";
import { shownText } from "../client/evidence";

/** `start` counts Unicode code points from the start of the Markdown. */
export interface FigurePlace {
  start: number;
  text: string;
}

interface Wanted {
  index: number;
  offset: number;
  text: string;
}

/** A rehype plugin. Each element's `value` is the index of its figure, and those come in order. */
export function rehypeFigures({ source, figures }: { source: string; figures: FigurePlace[] }) {
  const offsets = offsetsOf(source, figures);
  const wanted = figures.map((figure, index) => ({
    index,
    offset: offsets[index] ?? 0,
    text: shownText(figure),
  }));
  return (tree: Root) => {
    let next = 0;
    const takeBefore = (end: number) => {
      const first = next;
      while ((wanted[next]?.offset ?? end) < end) next += 1;
      return wanted.slice(first, next);
    };
    const visit = (parent: Root | Element, isInLink: boolean) => {
      parent.children = (parent.children as ElementContent[]).flatMap((node) => {
        if (node.type === "element" && node.tagName !== "code") {
          visit(node, isInLink || node.tagName === "a");
        }
        const [start, end] = [node.position?.start.offset, node.position?.end.offset];
        if (start === undefined || end === undefined) return [node];
        takeBefore(start);
        if (node.type === "element" && node.tagName === "code") {
          // Inline code or a formula is marked as a whole. A block is left as it is.
          const [figure] = takeBefore(end);
          const isBlock = parent.type === "element" && parent.tagName === "pre";
          return [figure && !isBlock ? marked(node, figure.index, isInLink) : node];
        }
        if (node.type !== "text") return [node];
        return split(node, source.slice(start, end), start, takeBefore(end), isInLink);
      });
    };
    visit(tree, false);
  };
}

/** Escapes and indents make a node's text differ from its source, so occurrences are counted. */
function split(node: Text, source: string, start: number, figures: Wanted[], isInLink: boolean) {
  const parts: ElementContent[] = [];
  let [sourceDone, valueDone] = [0, 0];
  for (const { index, offset, text } of figures) {
    const skipped = source.slice(sourceDone, offset - start).replaceAll("\\", "");
    let at = node.value.indexOf(text, valueDone);
    for (let count = skipped.split(text).length; count > 1 && at >= 0; count--) {
      at = node.value.indexOf(text, at + text.length);
    }
    if (at < 0) continue;
    parts.push(
      { type: "text", value: node.value.slice(valueDone, at) },
      marked({ type: "text", value: text }, index, isInLink),
    );
    [sourceDone, valueDone] = [offset - start + text.length, at + text.length];
  }
  return [...parts, { type: "text" as const, value: node.value.slice(valueDone) }];
}

function marked(figure: ElementContent, index: number, isInLink: boolean): Element {
  const properties = { value: String(index), dataInLink: isInLink };
  return { type: "element", tagName: "data", properties, children: [figure] };
}

/** JavaScript counts an emoji as two characters, and the server counts it as one. */
function offsetsOf(source: string, figures: FigurePlace[]): number[] {
  let [offset, codePoints] = [0, 0];
  return figures.map(({ start }) => {
    for (; codePoints < start; codePoints++) {
      offset += (source.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
    }
    return offset;
  });
}
