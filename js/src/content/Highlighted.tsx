import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { moduleQuery } from "./moduleQuery";
import css from "./paddockContent.module.css";

// Highlighting longer code would block the page for a noticeable time.
const HIGHLIGHTED_CHARACTERS = 20_000;

const highlighterQuery = moduleQuery("highlight", () => import("./highlight"));

/** The source, in colour once the highlighter has loaded. With no `language` it stays plain. */
export function Highlighted({ source, language }: { source: string; language: string }) {
  const wanted = language !== "" && source.length < HIGHLIGHTED_CHARACTERS;
  const { data } = useQuery({ ...highlighterQuery, enabled: wanted });
  const highlighter = wanted ? data : null;
  const code = useMemo(
    () => highlighter?.highlight(source, language) ?? source,
    [highlighter, source, language],
  );
  return <span className={css.highlighted}>{code}</span>;
}
