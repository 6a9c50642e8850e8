import { useEffect, useState } from "react";
import type { SlashCommand } from "../../protocol/generated";
import { LOCAL_COMMANDS } from "./localCommands";
import { inBackticks, type Token } from "./tokens";
import { useNotebookSuggestions } from "./useNotebookSuggestions";
import type { CompletionSources } from "./usePrewarm";

export interface Suggestion {
  /** The text that replaces the token. */
  text: string;
  /** For a cell or a variable: what the agent is sent in place of `text`. */
  link?: string;
  label: string;
  detail: string;
}

export interface Suggestions {
  options: Suggestion[];
  note?: string;
  /** True while the options still belong to an earlier keystroke. */
  isStale?: boolean;
}

const LISTING = "Listing the files…";

export function useSuggestions(
  token: Token | null,
  { commands = [], files, isListing, listFilesAgain }: CompletionSources,
): Suggestions {
  const typed = token?.sign === "@" ? token.typed : null;
  const [found, setFound] = useState<{ typed: string; paths: string[] } | null>(null);
  const inNotebook = useNotebookSuggestions(typed);

  // A file may have been added since the box took the focus, as by an upload or a running cell.
  const isMention = typed !== null;
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each mention
  useEffect(() => {
    if (isMention) listFilesAgain();
  }, [isMention]);

  useEffect(() => {
    if (typed === null || !files || files instanceof Error) return setFound(null);
    const search = new AbortController();
    files.search(typed, search.signal).then(
      (paths) => setFound({ typed, paths }),
      () => {},
    );
    return () => search.abort();
  }, [typed, files]);

  if (!token) return { options: [] };
  if (token.sign === "/")
    return { options: matching([...LOCAL_COMMANDS, ...commands], token.typed) };
  // The files wait for the notebook, whose matches would otherwise push in above the chosen one.
  if (!inNotebook) return { options: [], note: "Looking at the notebook…", isStale: true };
  const options = [...inNotebook.first, ...(found?.paths ?? []).map(ofPath), ...inNotebook.last];
  if (files instanceof Error) return { options, note: files.message };
  if (!found) return { options, note: LISTING, isStale: files !== undefined };
  const cut = files?.isTruncated ? "The folder is large, and not all of it is listed." : undefined;
  const whenEmpty = isListing ? LISTING : "Nothing matches.";
  const note = cut ?? (options.length === 0 ? whenEmpty : undefined);
  return { options, note, isStale: found.typed !== typed };
}

function ofPath(path: string): Suggestion {
  const nameStart = path.lastIndexOf("/") + 1;
  return {
    text: inBackticks(path),
    label: path.slice(nameStart),
    detail: path.slice(0, nameStart),
  };
}

function matching(commands: SlashCommand[], typed: string): Suggestion[] {
  const matchIndex = ({ name }: SlashCommand) => name.toLowerCase().indexOf(typed.toLowerCase());
  const isExact = ({ name }: SlashCommand) => Number(name === typed);
  return commands
    .filter((command) => matchIndex(command) >= 0)
    .sort((one, other) => isExact(other) - isExact(one) || matchIndex(one) - matchIndex(other))
    .map(({ name, argument_hint, description }) => ({
      text: `/${name}`,
      label: `/${name} ${argument_hint}`.trim(),
      detail: description,
    }));
}
