import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import css from "./paddockContent.module.css";

/** Finds the chat's files by the names that a model gives them, and opens them. */
export interface Files {
  locate(name: string): Promise<string | undefined>;
  open(path: string): void;
}

export const FilesContext = createContext<Files | null>(null);

const OUTSIDE = /^(https?:\/\/|mailto:)/i;
const LIKE_A_PATH = /^[^\n()=*"<>|]{1,250}(\.\w{1,10}|\/[^\s()]*)$/;
const LINE_NUMBER = /(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/;

/** A link to the web opens in a new tab, one to a file opens in Lab, and any other is text. */
export function Link({ href = "", children }: { href?: string; children: ReactNode }) {
  if (!OUTSIDE.test(href)) return <FileLink name={decoded(href)}>{children}</FileLink>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function InlineCode({ source }: { source: string }) {
  const code = <code>{source}</code>;
  const isPath = LIKE_A_PATH.test(source.replace(LINE_NUMBER, ""));
  return isPath ? <FileLink name={source}>{code}</FileLink> : code;
}

/** A link once the server has found the file, and until then only its children. */
export function FileLink({ name, children }: { name: string; children: ReactNode }) {
  const files = useContext(FilesContext);
  const [path, setPath] = useState<string>();
  useEffect(() => {
    let current = true;
    const file = name.replace(LINE_NUMBER, "");
    if (file) void files?.locate(file).then((found) => current && setPath(found));
    return () => {
      current = false;
    };
  }, [files, name]);

  if (!files || path === undefined) return children;
  return (
    <button
      type="button"
      className={css.fileLink}
      title={`Open ${path}`}
      onClick={() => files.open(path)}
    >
      {/* A link's text can itself be a path, and one button must not hold another. */}
      <FilesContext value={null}>{children}</FilesContext>
    </button>
  );
}

function decoded(href: string): string {
  try {
    return decodeURIComponent(href);
  } catch {
    return href;
  }
}
