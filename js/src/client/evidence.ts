// What the panel and Lab's notebooks share in showing where figures came from.
import type { Claim } from "../protocol/generated";

/** Lab's side sends this on `window` when a notebook's states or outputs have changed. */
export const RESULTS_CHANGED = "paddock:results-changed";
/** A panel sends this on `window` when an agent has written figures into a Markdown cell. */
export const MARKDOWN_CLAIMS_CHANGED = "paddock:markdown-claims-changed";

/** An old notebook has no ids, so there a cell is found by its number. */
export interface CellAddress {
  path: string;
  id: string;
  number?: number;
}

/** A line of a text file, counting from 1. */
export interface LineAddress {
  path: string;
  line: number;
}

const DOUBTS: Array<[Claim["state"], string]> = [
  ["outdated", "Out of date"],
  ["not_found", "No source found"],
  ["throwaway", "In no cell"],
];

/** The doubtful claims under their headings, with a figure that is repeated named only once. */
export function groupDoubts(claims: Claim[]): Array<{ heading: string; claims: Claim[] }> {
  return DOUBTS.flatMap(([state, heading]) => {
    const found = distinct(claims.filter((claim) => claim.state === state));
    return found.length > 0 ? [{ heading, claims: found }] : [];
  });
}

export function distinct(claims: Claim[]): Claim[] {
  return [...new Map(claims.map((claim) => [claim.text, claim])).values()];
}

export function cellOf({ path, cell_id, cell_number }: Claim): CellAddress | null {
  return path && cell_id && cell_number ? { path, id: cell_id, number: cell_number } : null;
}

/** The figure as it reads once its Markdown is rendered. */
export function shownText(claim: Pick<Claim, "text">): string {
  return claim.text.replaceAll("\\", "");
}

/** The note without the backticks around its names, for a tooltip. */
export function plainNote(claim: Claim): string {
  return claim.note.replaceAll("`", "");
}
