import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "../client/http";
import type { Tail } from "../protocol/generated";
import { useChatField, useChatId } from "./hooks";

/** Counts what a revert to this message would discard. It counts again after each new event. */
export function useTail(messageId: string): UseQueryResult<Tail> {
  const chatId = useChatId();
  const seq = useChatField("seq");
  return useQuery({
    queryKey: ["tail", chatId, messageId, seq],
    queryFn: () => api.tail(chatId, messageId),
  });
}
