import { useEffect, useState } from "react";
import { createStore, useStore } from "zustand";
import { changesApi } from "../client/http";
import type { Review } from "../protocol/generated";
import { useChatField, useChatId, useFolder, usePanel, useServer } from "./hooks";

const SETTLE_MS = 300;

const refreshes = createStore(() => 0);

export function refreshReviews(): void {
  refreshes.setState((count) => count + 1);
}

interface Found {
  review?: Review;
  error?: Error;
  /** Rises each time that it is loaded. */
  version: number;
}

/** What is not committed in the chat's folder. It is never polled, which would keep a Hub awake. */
export function useReview(): Found {
  const { host } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const hasGit = useServer((state) => state.options?.has_git);
  const seq = useChatField("seq");
  const idleAt = (useChatField("status") ?? "idle") === "idle" ? seq : null;
  const refreshed = useStore(refreshes);
  const place = JSON.stringify([folder, useChatField("worktree")?.branch]);
  const [found, setFound] = useState<Found & { place?: string }>({ version: 0 });

  // biome-ignore lint/correctness/useExhaustiveDependencies: the last two say when files changed
  useEffect(() => {
    if (folder === null || !hasGit) return;
    const life = new AbortController();
    let timer = 0;
    const keep = (outcome: Partial<Found>) =>
      life.signal.aborted ||
      setFound(({ version }) => ({ ...outcome, place, version: version + 1 }));
    const load = () =>
      changesApi.review(chatId, folder).then(
        (review) => keep({ review }),
        (error) => keep({ error }),
      );
    const soon = () => {
      clearTimeout(timer);
      timer = window.setTimeout(load, SETTLE_MS);
    };
    soon();
    host.watchFiles?.(soon, life.signal);
    addEventListener("focus", soon, { signal: life.signal });
    return () => {
      clearTimeout(timer);
      life.abort();
    };
  }, [host, chatId, folder, place, hasGit, idleAt, refreshed]);
  return found.place === place ? found : { version: 0 };
}
