import { useQuery } from "@tanstack/react-query";
import { createContext, type RefObject, useEffect, useMemo } from "react";
import { MARKDOWN_CLAIMS_CHANGED, RESULTS_CHANGED } from "../../client/evidence";
import { evidenceApi } from "../../client/http";
import { refetchAfterCurrent, useRefetchOnChange } from "../../client/queries";
import type { Claim } from "../../protocol/generated";
import { useChatId, usePanel, useTranscript } from "../../state/hooks";

/** The claims of each reply, by its message id. */
export const ClaimsContext = createContext<ReadonlyMap<string, Claim[]>>(new Map());

export function refetchEvidence(chatId: string): Promise<void> {
  return refetchAfterCurrent(["evidence", chatId]);
}

/** It never polls. It asks again when a turn ends, a notebook changes or `thread` is shown. */
export function useEvidence(thread: RefObject<HTMLElement | null>) {
  const chatId = useChatId();
  const lastSettled = useTranscript(
    ({ entries }) => entries.findLast((entry) => entry.kind === "marker" || entry.ending)?.id,
  );
  const queryKey = ["evidence", chatId];
  const { data, error } = useQuery({
    queryKey,
    queryFn: () => evidenceApi.ofChat(chatId),
    enabled: lastSettled !== undefined,
    // The notebook may have been changed in another window.
    refetchOnWindowFocus: ({ state }) => state.data?.claims.length !== 0,
  });
  useRefetchOnChange(queryKey, lastSettled);
  const hasClaims = Boolean(data?.claims.length);
  useRefetchOnNotebookChange(thread, hasClaims ? chatId : null);

  const inMarkdown = JSON.stringify(data?.claims.filter((claim) => claim.markdown_cell) ?? []);
  useEffect(() => {
    if (inMarkdown !== "[]") dispatchEvent(new Event(MARKDOWN_CLAIMS_CHANGED));
  }, [inMarkdown]);

  // After a failure the last answer may be out of date, so none of it is shown.
  const shown = hasClaims && !error ? data?.claims : undefined;
  const claims = useMemo(() => {
    const byMessage = new Map<string, Claim[]>();
    for (const claim of shown?.filter((one) => !one.markdown_cell) ?? []) {
      if (!byMessage.has(claim.message_id)) byMessage.set(claim.message_id, []);
      byMessage.get(claim.message_id)?.push(claim);
    }
    return byMessage;
  }, [shown]);
  return { claims, error: hasClaims ? error : null };
}

function useRefetchOnNotebookChange(thread: RefObject<HTMLElement | null>, chatId: string | null) {
  const { host } = usePanel();
  useEffect(() => {
    if (!chatId || !thread.current) return;
    const mounted = new AbortController();
    let isOnScreen: boolean | undefined;
    const refetchIfSeen = () => {
      if (isOnScreen && !document.hidden) void refetchEvidence(chatId);
    };
    const observer = new IntersectionObserver((entries) => {
      const wasHidden = isOnScreen === false;
      isOnScreen = entries.at(-1)?.isIntersecting;
      if (wasHidden) refetchIfSeen();
    });
    observer.observe(thread.current);
    addEventListener(RESULTS_CHANGED, refetchIfSeen, { signal: mounted.signal });
    document.addEventListener("visibilitychange", refetchIfSeen, { signal: mounted.signal });
    // A notebook may have been renamed or deleted, or its data may have been edited.
    host.watchFiles?.(refetchIfSeen, mounted.signal);
    return () => {
      observer.disconnect();
      mounted.abort();
    };
  }, [host, thread, chatId]);
}
