import type { Element } from "hast";
import {
  createContext,
  memo,
  type ReactNode,
  useContext,
  useEffect,
  useRef,
  useState,
} from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { extend, NO_BLOCKS, SYNTAX } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import { type FigurePlace, rehypeFigures } from "./figures";
import { InlineCode, Link } from "./links";
import { Maths } from "./Maths";
import css from "./paddockContent.module.css";

// A long block is parsed whole for each redraw, so it is redrawn less often.
const CHARACTERS_PER_MS_OF_PAUSE = 40;
const SHORT_BLOCK_CHARACTERS = 2500;

/** Draws the figure that has this index in `figures`. */
export const FigureContext = createContext<
  ((index: number, text: ReactNode, isInLink: boolean) => ReactNode) | null
>(null);

interface Props {
  text: string;
  live?: boolean;
  figures?: FigurePlace[];
}

/** Renders a model's text. HTML is shown as text, and no remote content loads automatically. */
export function Markdown({ text, live = false, figures }: Props) {
  const [streamed] = useState(live);
  // As a string, so that the text is parsed again only if a figure's place has changed.
  const places = figures && JSON.stringify(figures, ["start", "text"]);
  return (
    <div className={css.markdown} data-live={live || undefined}>
      {streamed && !places ? (
        <Streamed text={text} live={live} />
      ) : (
        <Block text={text} places={places} />
      )}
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

// `Link` checks URLs itself. The default filter would drop "notes.md:3" as an unknown scheme.
const asWritten = (url: string) => url;

interface BlockProps {
  text: string;
  growing?: boolean;
  /** The places of its figures, in JSON. */
  places?: string;
}

const Block = memo(({ text, growing = false, places }: BlockProps) => (
  <ReactMarkdown
    remarkPlugins={SYNTAX}
    rehypePlugins={places ? [[rehypeFigures, { source: text, figures: JSON.parse(places) }]] : []}
    urlTransform={asWritten}
    components={growing ? GROWING : FINISHED}
  >
    {text}
  </ReactMarkdown>
));

/** Code is not highlighted, and display maths is not typeset, until its block is `finished`. */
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
    data: ({ node, value, children }) => (
      <Figure index={Number(value)} isInLink={node?.properties.dataInLink === true}>
        {children}
      </Figure>
    ),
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

function Figure(props: { index: number; isInLink: boolean; children: ReactNode }) {
  return useContext(FigureContext)?.(props.index, props.children, props.isInLink) ?? props.children;
}

const GROWING = components(false);
const FINISHED = components(true);

function languageOf(code: Element | undefined): string {
  return /language-([^\s,]+)/.exec(String(code?.properties.className))?.[1] ?? "";
}

function textOf(code: Element | undefined): string {
  return code?.children.map((child) => (child.type === "text" ? child.value : "")).join("") ?? "";
}
