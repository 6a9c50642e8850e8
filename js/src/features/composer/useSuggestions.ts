import { useEffect, useState } from "react";
import type { SlashCommand } from "../../protocol/generated";
import { OWN_COMMANDS } from "./ownCommands";
import { inBackticks, type Token } from "./tokens";
import type { Sources } from "./useHeadStart";

export interface Suggestion {
  /** What takes the token's place. */
  text: string;
  label: string;
  detail: string;
}

export interface Suggestions {
  options: Suggestion[];
  note?: string;
  /** They are still those of an earlier key. */
  isStale?: boolean;
}

export function useSuggestions(
  token: Token | null,
  { commands = [], files }: Sources,
): Suggestions {
  const typed = token?.sign === "@" ? token.typed : null;
  const [found, setFound] = useState<{ typed: string; paths: string[] } | null>(null);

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
  if (token.sign === "/") return { options: matching([...OWN_COMMANDS, ...commands], token.typed) };
  if (files instanceof Error) return { options: [], note: files.message };
  if (!found) return { options: [], note: "Listing the files…", isStale: files !== undefined };
  const cut = files?.isCut ? "The folder is large, and not all of it is listed." : undefined;
  const note = cut ?? (found.paths.length === 0 ? "No file matches." : undefined);
  return { options: found.paths.map(ofPath), note, isStale: found.typed !== typed };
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
  const place = ({ name }: SlashCommand) => name.toLowerCase().indexOf(typed.toLowerCase());
  const isWhole = ({ name }: SlashCommand) => Number(name === typed);
  return commands
    .filter((command) => place(command) >= 0)
    .sort((one, other) => isWhole(other) - isWhole(one) || place(one) - place(other))
    .map(({ name, argument_hint, description }) => ({
      text: `/${name}`,
      label: `/${name} ${argument_hint}`.trim(),
      detail: description,
    }));
}
