import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import { expect, test } from "vitest";
import { SYNTAX } from "./blocks";
import { rehypeFigures } from "./figures";

/** The figures are given between braces, and come back between angle brackets. */
function marked(labelled) {
  const figures = [];
  let source = "";
  labelled.split(/[{}]/).forEach((part, index) => {
    if (index % 2) figures.push({ start: [...source].length, text: part });
    source += part;
  });
  const options = {
    remarkPlugins: SYNTAX,
    rehypePlugins: [[rehypeFigures, { source, figures }]],
    components: { data: ({ value, children }) => [`«${value}:`, children, "»"] },
  };
  const html = renderToStaticMarkup(createElement(ReactMarkdown, options, source));
  return html.replace(/<[^>]*>/g, "").trim();
}

test.each([
  ["In cell 15, {15} of 2015 and {15}", "In cell 15, «0:15» of 2015 and «1:15»"],
  ["📈📈 **{24.6%}** and `9` or {9}", "📈📈 «0:24.6%» and 9 or «1:9»"],
  ["\\* costs \\{$5} &amp; {7\\%} or 7%", "* costs «0:$5» &amp; «1:7%» or 7%"],
  ["> a 3\n> and {3}", "a 3\nand «0:3»"],
  ["| a | b |\n| - | - |\n| 1 | {1} |", "ab1«0:1»"],
  ["$r = {0.5}$ and [{0.5}](a.ipynb)", "«0:r = 0.5» and «1:0.5»"],
  ["`{12}` of `12`\n\n$$\nr = {34}\n$$\n\n{56}", "«0:12» of 12\nr = 34\n«2:56»"],
])("in %j only the given figures are marked", (labelled, expected) => {
  expect(marked(labelled)).toBe(expected);
});
