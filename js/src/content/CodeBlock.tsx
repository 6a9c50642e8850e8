import { createContext, useContext, useEffect, useMemo, useState } from "react";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import css from "./paddockContent.module.css";
import { useOnDemand } from "./useOnDemand";

// Beyond this, highlighting would hold the page for a noticeable time.
const HIGHLIGHTED_CHARACTERS = 20_000;
const COPIED_MS = 1500;

const loadHighlighter = () => import("./highlight");

/** Null while no notebook is in view. */
export const InsertCell = createContext<((source: string, language: string) => void) | null>(null);

export function CodeBlock(props: { source: string; language: string; highlight: boolean }) {
  const { source, language } = props;
  const insert = useContext(InsertCell);
  const wanted = props.highlight && language !== "" && source.length < HIGHLIGHTED_CHARACTERS;
  const highlighter = useOnDemand(loadHighlighter, wanted);
  const code = useMemo(
    () => highlighter?.highlight(source, language) ?? source,
    [highlighter, source, language],
  );
  return (
    <div className={css.codeBlock}>
      <div className={css.codeBar}>
        <span className={css.language}>{language}</span>
        {insert && props.highlight && (
          <IconButton
            icon="insert"
            label="Insert as cell"
            onClick={() => insert(source, language)}
          />
        )}
        <CopyButton text={source} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0}>{code}</pre>
    </div>
  );
}

function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      icon={copied ? "check" : "copy"}
      label={copied ? "Copied" : "Copy"}
      onClick={() => copyText(text).then(() => setCopied(true))}
    />
  );
}
