import type { Element } from "hast";
import { memo, useEffect, useRef, useState } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { extend, NO_BLOCKS, SYNTAX } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import { InlineCode, Link } from "./links";
import { Maths } from "./Maths";
import css from "./paddockContent.module.css";

// A long block is parsed whole for each redraw, so it is redrawn less often.
const CHARACTERS_PER_MS_OF_PAUSE = 40;
const SHORT_BLOCK_CHARACTERS = 2500;

/** Text from a model. HTML in it stays text, and nothing in it loads by itself. */
export function Markdown({ text, live = false }: { text: string; live?: boolean }) {
  const [streamed] = useState(live);
  return (
    <div className={css.markdown} data-live={live || undefined}>
      {streamed ? <Streamed text={text} live={live} /> : <Block text={text} />}
    </div>
  );
}

function Streamed({ text, live }: { text: string; live: boolean }) {
  const drawn = useRef({ text: "", blocks: NO_BLOCKS, pauseUntil: 0 });
  const [, redraw] = useState(0);

  if (text !== drawn.current.text && (!live || performance.now() >= drawn.current.pauseUntil)) {
    const blocks = extend(
      text.startsWith(drawn.current.text) ? drawn.current.blocks : NO_BLOCKS,
      text,
    );
    const size = blocks.unsettled.join("").length;
    const pause = size > SHORT_BLOCK_CHARACTERS ? size / CHARACTERS_PER_MS_OF_PAUSE : 0;
    drawn.current = { text, blocks, pauseUntil: performance.now() + pause };
  }
  useEffect(() => {
    if (text === drawn.current.text) return;
    const wait = drawn.current.pauseUntil - performance.now();
    const timer = setTimeout(() => redraw((count) => count + 1), wait);
    return () => clearTimeout(timer);
  });

  const { settled, unsettled, hasDefinitions } = drawn.current.blocks;
  if (hasDefinitions && !live) return <Block text={text} />;
  const blocks = [...settled, ...unsettled];
  return blocks.map((block, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only ever added at the end
    <Block key={index} text={block} growing={live && index === blocks.length - 1} />
  ));
}

// `Link` decides what an address may do. The default would drop "notes.md:3" as an odd scheme.
const asWritten = (url: string) => url;

const Block = memo(({ text, growing = false }: { text: string; growing?: boolean }) => (
  <ReactMarkdown
    remarkPlugins={SYNTAX}
    urlTransform={asWritten}
    components={growing ? GROWING : FINISHED}
  >
    {text}
  </ReactMarkdown>
));

/** While a block grows, its code is not highlighted and its half-written formulas not set. */
function components(finished: boolean): Components {
  return {
    pre({ node }) {
      const code = node?.children[0] as Element;
      const language = languageOf(code);
      const source = textOf(code).replace(/\n$/, "");
      if (language === "math" && finished) return <Maths source={source} display />;
      return <CodeBlock source={source} language={language} highlight={finished} />;
    },
    code({ node }) {
      const source = textOf(node);
      if (languageOf(node) === "math") return <Maths source={source} />;
      return finished ? <InlineCode source={source} /> : <code>{source}</code>;
    },
    a: ({ href, children }) => <Link href={href}>{children}</Link>,
    img: ({ src, alt }) => <Link href={src}>{`Image: ${alt || src}`}</Link>,
    input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
    table: ({ children }) => (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      <div className={css.table} tabIndex={0}>
        <table>{children}</table>
      </div>
    ),
  };
}

const GROWING = components(false);
const FINISHED = components(true);

function languageOf(code: Element | undefined): string {
  return /language-([^\s,]+)/.exec(String(code?.properties.className))?.[1] ?? "";
}

function textOf(code: Element | undefined): string {
  return code?.children.map((child) => (child.type === "text" ? child.value : "")).join("") ?? "";
}
