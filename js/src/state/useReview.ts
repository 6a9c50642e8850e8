import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { changesApi } from "../client/http";
import {
  debounce,
  refetchAfterCurrent,
  refetchQueries,
  useRefetchOnChange,
} from "../client/queries";
import type { Review } from "../protocol/generated";
import { useChatField, useChatId, useFolder, usePanel, useServer } from "./hooks";

const DEBOUNCE_MS = 300;

export function refreshReviews(): void {
  void refetchQueries(["review"]);
}

interface ReviewResult {
  review: Review | undefined;
  error: Error | null;
  /** Changes with each fetch, even if the list of files stays the same. */
  version: number;
}

/**
 * The uncommitted changes in the chat's folder, refetched whenever files may have changed.
 * It never polls, because that would stop JupyterHub from culling an idle server.
 */
export function useReview(): ReviewResult {
  const { host } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const branch = useChatField("worktree")?.branch;
  const hasGit = useServer((state) => state.options?.has_git ?? false);
  const seq = useChatField("seq");
  const isIdle = (useChatField("status") ?? "idle") === "idle";

  // Chats in the same folder and worktree have the same review, so the key omits the chat.
  const queryKey = ["review", folder, branch];
  const { data, error, dataUpdatedAt, isFetchedAfterMount } = useQuery({
    queryKey,
    queryFn: async ({ signal }) => {
      await debounce(DEBOUNCE_MS, signal);
      return changesApi.review(chatId, folder);
    },
    enabled: folder !== null && hasGit,
  });

  useRefetchOnChange(queryKey, chatId);
  useRefetchOnChange(queryKey, isIdle ? seq : null);
  useEffect(() => {
    const listeners = new AbortController();
    // Lab's signal calls a function once however often it is connected, so each hook has its own.
    const refresh = () => void refetchAfterCurrent(["review"]);
    host.watchFiles?.(refresh, listeners.signal);
    addEventListener("focus", refresh, { signal: listeners.signal });
    return () => listeners.abort();
  }, [host]);

  const isCurrent = isFetchedAfterMount && !error;
  return { review: isCurrent ? data : undefined, error, version: dataUpdatedAt };
}
