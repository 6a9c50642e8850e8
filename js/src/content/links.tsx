import { skipToken, useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext } from "react";
import css from "./paddockContent.module.css";

/** Resolves the file names that a model mentions to paths in the chat's folder, and opens them. */
export interface Files {
  chatId: string;
  locate(name: string): Promise<string | null>;
  open(path: string): void;
  showCell(cell: LinkedCell, writtenAt: number | null): void;
}

export interface LinkedCell {
  path: string;
  id: string;
}

export const FilesContext = createContext<Files | null>(null);

/** When the message around a link was written. Its notebook may have been renamed since. */
export const WrittenAtContext = createContext<number | null>(null);

const EXTERNAL_URL = /^(https?:\/\/|mailto:)/i;
const LIKE_A_PATH = /^[^\n()=*"<>|]{1,250}(\.\w{1,10}|\/[^\s()]*)$/;
const LINE_NUMBER = /(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/;
const CELL_FRAGMENT = "#cell-id=";

/** A link to the web opens in a new tab, one to a file opens in Lab, and any other is text. */
export function Link({ href = "", children }: { href?: string; children: ReactNode }) {
  if (!EXTERNAL_URL.test(href)) return <FileLink name={decoded(href)}>{children}</FileLink>;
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

/** Renders its children as plain content, and as a link once the server has found the file. */
export function FileLink({ name, children }: { name: string; children: ReactNode }) {
  const files = useContext(FilesContext);
  const [file, cellId] = name.replace(LINE_NUMBER, "").split(CELL_FRAGMENT);
  const { data: path } = useQuery({
    queryKey: ["file-path", files?.chatId, file],
    queryFn: files && file ? () => files.locate(file) : skipToken,
  });
  if (!files || typeof path !== "string") return children;
  if (cellId) return <CellLink cell={{ path, id: cellId }}>{children}</CellLink>;
  return (
    <LinkButton title={`Open ${path}`} follow={() => files.open(path)}>
      {children}
    </LinkButton>
  );
}

/** It leads to the cell with this id, wherever in its notebook that is by now. */
export function CellLink({ cell, children }: { cell: LinkedCell; children: ReactNode }) {
  const files = useContext(FilesContext);
  const writtenAt = useContext(WrittenAtContext);
  if (!files) return children;
  const follow = () => files.showCell(cell, writtenAt);
  return (
    <LinkButton title={`Go to this cell of ${cell.path}`} follow={follow}>
      {children}
    </LinkButton>
  );
}

function LinkButton(props: { title: string; follow(): void; children: ReactNode }) {
  const { title, follow, children } = props;
  return (
    <button type="button" className={css.fileLink} title={title} onClick={follow}>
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
