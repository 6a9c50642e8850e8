import { useQuery } from "@tanstack/react-query";
import { createContext, useEffect } from "react";
import { RESULTS_CHANGED } from "../../client/evidence";
import { opinionsApi } from "../../client/http";
import { refetchAfterCurrent, refetchQueries, useRefetchOnChange } from "../../client/queries";
import type { SecondOpinion } from "../../protocol/generated";
import { useChatField, useChatId, usePanel, useTranscript } from "../../state/hooks";

const NONE: SecondOpinion[] = [];

/** The chat's second opinions, the oldest first. */
export const OpinionsContext = createContext(NONE);

export function refetchOpinions(chatId: string): Promise<void> {
  return refetchQueries(["opinions", chatId]);
}

/**
 * The server puts the opinions together, because their events may be on another page than their
 * turn, and because it checks that each finding's place still exists. This never polls.
 */
export function useOpinions() {
  const chatId = useChatId();
  const lastEvent = useTranscript((transcript) => transcript.lastOpinionSeq);
  const hasOlderTurns = useTranscript((transcript) => transcript.after > 0);
  const queryKey = ["opinions", chatId];
  const { data, error } = useQuery({
    queryKey,
    queryFn: () => opinionsApi.ofChat(chatId),
    enabled: lastEvent > 0 || hasOlderTurns,
  });
  const opinions = data?.opinions ?? NONE;

  // A turn, a rewind or a change to the queue may alter what is sent and which places exist.
  const lastEntry = useTranscript(({ entries }) => entries.at(-1)?.id);
  const updatedAt = useChatField("updated_at");
  const queueLength = useChatField("queue")?.length;
  const activity = [lastEntry, updatedAt, queueLength].join();
  const hasOpinions = lastEvent > 0 || opinions.length > 0;
  useRefetchOnChange(queryKey, hasOpinions && `${lastEvent},${activity}`);
  const hasPlaces = opinions.some(({ findings }) => findings.some(({ place }) => place));
  useRefetchOnFileChange(hasPlaces ? chatId : null);
  return { opinions, error: hasOpinions ? error : null };
}

function useRefetchOnFileChange(chatId: string | null) {
  const { host } = usePanel();
  useEffect(() => {
    if (!chatId) return;
    const mounted = new AbortController();
    const refetch = () => void refetchAfterCurrent(["opinions", chatId]);
    addEventListener(RESULTS_CHANGED, refetch, { signal: mounted.signal });
    host.watchFiles?.(refetch, mounted.signal);
    return () => mounted.abort();
  }, [host, chatId]);
}
