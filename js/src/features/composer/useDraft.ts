import { useStore } from "zustand";
import { type Draft, drafts, EMPTY_DRAFT } from "../../state/drafts";
import { useDraftKey } from "../../state/hooks";

export function useDraft<Part>(select: (draft: Draft) => Part): Part {
  const key = useDraftKey();
  return useStore(drafts, (all) => select(all[key] ?? EMPTY_DRAFT));
}
