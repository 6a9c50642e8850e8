import { createContext, useContext, useEffect, useState } from "react";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import { Highlighted } from "./Highlighted";
import css from "./paddockContent.module.css";

const COPIED_MS = 1500;

/** Inserts code into the active notebook. The value is null while no notebook is visible. */
export const InsertCell = createContext<((source: string, language: string) => void) | null>(null);

export function CodeBlock(props: { source: string; language: string; highlight: boolean }) {
  const { source, language } = props;
  const insert = useContext(InsertCell);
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
      <pre tabIndex={0}>
        <Highlighted source={source} language={props.highlight ? language : ""} />
      </pre>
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
