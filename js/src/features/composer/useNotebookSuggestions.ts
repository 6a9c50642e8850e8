import { skipToken, useQuery } from "@tanstack/react-query";
import { cellsApi } from "../../client/http";
import type { CellChoice, NotebookChoices } from "../../protocol/generated";
import { useChatId, useFolder, useView } from "../../state/hooks";
import { cellLink, variableLink } from "../../state/mentions";
import type { Suggestion } from "./useSuggestions";

const MAX_MATCHES = 30;
// Before anything is typed, the files must still be within reach.
const SHOWN_AT_FIRST = 3;
const SHORTEST_SEARCH = 2;
const CELL_BY_NUMBER = /^(?:cell-?)?(\d*)$/;

export interface NotebookSuggestions {
  /** The matches by name or number, which go above the files. */
  first: Suggestion[];
  /** The looser matches, which go below the files. */
  last: Suggestion[];
}

/**
 * The variables and cells of the notebook in view that match what follows `@`, or null while they
 * load. They are fetched anew for each `@`, and not sooner, because that may ask the kernel.
 */
export function useNotebookSuggestions(typed: string | null): NotebookSuggestions | null {
  const chatId = useChatId();
  const folder = useFolder();
  const inView = useView((view) => view.focus?.path);
  const activeCell = useView((view) => view.focus?.cell_number ?? 1);
  const notebook = typed === null ? undefined : inView;
  const { data, isLoading } = useQuery({
    queryKey: ["notebook-choices", chatId, folder, notebook],
    queryFn: notebook ? () => cellsApi.choices(chatId, folder, notebook) : skipToken,
  });
  if (isLoading) return null;
  return data && typed !== null
    ? matching(data, typed.toLowerCase(), activeCell)
    : { first: [], last: [] };
}

export function matching(
  { path, cells, variables }: NotebookChoices,
  typed: string,
  activeCell: number,
): NotebookSuggestions {
  const ofVariables = (fits: (name: string) => boolean) =>
    variables
      .filter(({ name }) => fits(name.toLowerCase()))
      .sort((one, other) => (typed ? one.name.length - other.name.length : 0))
      .slice(0, typed ? MAX_MATCHES : SHOWN_AT_FIRST)
      .map(({ name, detail }) => ({
        text: `@${name}`,
        link: variableLink(path, name),
        label: name,
        detail,
      }));
  const ofCells = (found: CellChoice[]) =>
    found.slice(0, typed ? MAX_MATCHES : SHOWN_AT_FIRST).map(({ id, number, first_line }) => ({
      text: `@cell-${number}`,
      link: cellLink(path, id, number),
      label: `Cell ${number}`,
      detail: first_line,
    }));

  const digits = "cell".startsWith(typed) ? "" : CELL_BY_NUMBER.exec(typed)?.[1];
  const numbered = cells.filter(
    ({ number }) => digits !== undefined && `${number}`.startsWith(digits),
  );
  const byName = ofVariables((name) => name.startsWith(typed));
  if (!typed) return { first: [...byName, ...ofCells(cells.slice(activeCell - 1))], last: [] };
  const byNumber = ofCells(numbered);
  // "@c" is more likely the start of a file's name than of "cell".
  if (typed.length < SHORTEST_SEARCH && !digits) return { first: byName, last: byNumber };
  const inText = cells.filter((cell) => cell.first_line.toLowerCase().includes(typed));
  return {
    first: [...byName, ...byNumber],
    last: [
      ...ofVariables((name) => name.indexOf(typed) > 0),
      ...ofCells(inText.filter((cell) => !numbered.includes(cell))),
    ],
  };
}
