import { useEffect, useMemo, useState } from "react";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import css from "./paddockContent.module.css";
import { useOnDemand } from "./useOnDemand";

// Beyond this, highlighting would hold the page for a noticeable time.
const HIGHLIGHTED_CHARACTERS = 20_000;
const COPIED_MS = 1500;

const loadHighlighter = () => import("./highlight");

export function CodeBlock(props: { source: string; language: string; highlight: boolean }) {
  const { source, language } = props;
  const wanted = props.highlight && language !== "" && source.length < HIGHLIGHTED_CHARACTERS;
  const highlighter = useOnDemand(loadHighlighter, wanted);
  const code = useMemo(
    () => highlighter?.highlight(source, language) ?? source,
    [highlighter, source, language],
  );
  return (
    <div className={css.codeBlock}>
      <div className={css.codeBar}>
        {language}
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
