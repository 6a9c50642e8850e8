import { useQuery } from "@tanstack/react-query";
import { changesApi } from "../../client/http";
import { useChatField, useChatId } from "../../state/hooks";

/**
 * False once the checkpoint of this turn or rewind has been deleted, for its age or for space.
 * Checkpoints are deleted after turns and rewinds, so the list is fetched again at those times.
 */
export function useCanRewind(stepId: string): boolean {
  const chatId = useChatId();
  const seq = useChatField("seq") ?? 0;
  const isIdle = useChatField("status") === "idle";
  const { data } = useQuery({
    queryKey: ["rewindable-steps", chatId, isIdle ? seq : null],
    queryFn: () => changesApi.rewindableSteps(chatId),
    enabled: isIdle,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return data?.ids.includes(stepId) ?? true;
}
