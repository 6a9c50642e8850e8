// The older turns of a long chat, which load a page at a time.
import type { Page } from "../protocol/generated";
import { reduce } from "./reducer";
import { server, transcriptOf } from "./server";
import { EMPTY_TRANSCRIPT, type Transcript } from "./transcript";

/** Turns that are not loaded: the events after `after` and up to `through`. */
export interface Gap {
  after: number;
  through: number;
}

/** Lists the loaded pages and the gaps between them, in order, up to event `latestAfter`. */
export function withGaps(pages: Transcript[], latestAfter: number): Array<Transcript | Gap> {
  const parts: Array<Transcript | Gap> = [];
  let reached = 0;
  for (const page of pages) {
    if (page.after > reached) parts.push({ after: reached, through: page.after });
    parts.push(page);
    reached = page.seq;
  }
  return latestAfter > reached ? [...parts, { after: reached, through: latestAfter }] : parts;
}

export function gapContaining(chatId: string, seq: number): Gap | undefined {
  const state = server.getState();
  const parts = withGaps(state.pages[chatId] ?? [], transcriptOf(state, chatId).after);
  return parts.find(
    (part): part is Gap => "through" in part && part.after < seq && seq <= part.through,
  );
}

/** Adds a page, unless it no longer fits a gap, such as when another panel loaded it first. */
export function addPage(chatId: string, { after, through, events }: Page): void {
  const gap = gapContaining(chatId, through);
  if (!gap || after < gap.after) return;
  const page = { ...reduce({ ...EMPTY_TRANSCRIPT, after }, events), seq: through };
  server.setState(({ pages }) => {
    const sorted = [...(pages[chatId] ?? []), page].sort((one, other) => one.after - other.after);
    return { pages: { ...pages, [chatId]: sorted } };
  });
}
