// Decides which cells get a mark, and what the toolbar says.
import type { CellStatus, NotebookStatus } from "../../../protocol/generated";

export interface CellLook {
  isBlank: boolean;
  /** It runs or is queued. Its state then says little, so it is neither marked nor counted. */
  isRunning: boolean;
  /** It shows an execution count or an output. */
  looksRun: boolean;
}

export type ShownCell = CellStatus & CellLook;

export type Knowledge =
  | { type: "waiting" }
  | { type: "failed"; message: string }
  | ({ type: "known"; cells: ShownCell[] } & Omit<NotebookStatus, "cells">);

export interface Summary {
  text: string;
  explanation: string;
  /** The state whose icon goes with the text. */
  icon: CellStatus["state"] | null;
}

const NOTHING_RAN = "No cell shows a result from this kernel. Any outputs are from an earlier one.";

function isAtRest({ isBlank, isRunning }: ShownCell): boolean {
  return !isBlank && !isRunning;
}

export function needsRun(cell: ShownCell): boolean {
  return isAtRest(cell) && cell.state !== "fresh";
}

export function isOutOfDate(cell: ShownCell): boolean {
  return isAtRest(cell) && (cell.state === "stale" || cell.state === "edited");
}

/** What is true of the whole notebook is said once, in the toolbar, and not on every cell. */
export function cellsToMark(cells: ShownCell[]): Set<ShownCell> {
  const filled = cells.filter(isAtRest);
  const hasAnyRun = filled.some(({ state }) => state !== "not_run");
  const hasAnyKnown = filled.some(({ state }) => state === "fresh" || state === "stale");
  const needsMark = (cell: ShownCell) => {
    // Lab's own empty prompt already says that a cell has not run.
    if (cell.state === "not_run") return hasAnyRun && cell.looksRun;
    if (cell.state === "unknown") return hasAnyKnown;
    return cell.state !== "fresh";
  };
  return new Set(filled.filter(needsMark));
}

/** Returns null if there is nothing to say, as in a notebook with no code. */
export function summarise(knowledge: Knowledge): Summary | null {
  if (knowledge.type === "waiting") {
    const explanation = "Paddock is working out which cells are stale.";
    return { text: "Checking…", explanation, icon: null };
  }
  if (knowledge.type === "failed") {
    const explanation = `Paddock cannot tell which cells are stale. ${knowledge.message}`;
    return { text: "Cell states unknown", explanation, icon: "unknown" };
  }
  const { note } = knowledge;
  const cells = knowledge.cells.filter(isAtRest);
  const running = knowledge.cells.filter((cell) => cell.isRunning).length;
  if (running > 0 && !cells.some(isOutOfDate)) {
    const explanation = "Paddock will mark any cells that become stale.";
    return { text: listCounts({ running }), explanation, icon: null };
  }
  if (cells.length === 0) return null;
  const count = (state: CellStatus["state"]) => cells.filter((cell) => cell.state === state).length;
  const [stale, edited, notRun] = [count("stale"), count("edited"), count("not_run")];
  const unknown = count("unknown");
  if (notRun === cells.length) {
    return { text: "Not run yet", explanation: `${NOTHING_RAN} ${note}`.trim(), icon: "not_run" };
  }
  if (count("fresh") === cells.length) {
    const explanation = note || "Paddock found no change that affects a cell since it ran.";
    return { text: "No stale cells", explanation, icon: null };
  }

  const isOutdated = stale + edited > 0;
  // The toolbar has room for one count, so edited cells count as stale if there are both kinds.
  const outdated = listCounts(stale > 0 ? { stale: stale + edited } : { edited });
  const known = outdated || listCounts({ "not run": notRun });
  const isRestUnknown = unknown > 0 && count("fresh") === 0;
  const rest = isRestUnknown ? "the rest unknown" : listCounts({ unknown });
  const all = listCounts({ stale, edited, "not run in this kernel": notRun, unknown });
  const text = isRestUnknown && !known ? "Cell states unknown" : joinParts([known, rest]);
  const quietIcon = unknown > 0 ? "unknown" : "not_run";
  return {
    text,
    explanation: `Code cells: ${all}. ${note}`.trim(),
    icon: isOutdated ? "stale" : quietIcon,
  };
}

function listCounts(counts: Record<string, number>): string {
  const entries = Object.entries(counts).filter(([, count]) => count > 0);
  return joinParts(entries.map(([name, count]) => `${count.toLocaleString("en")} ${name}`));
}

function joinParts(parts: string[]): string {
  return parts.filter(Boolean).join(", ");
}
