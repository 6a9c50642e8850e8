import { queryOptions, useQuery } from "@tanstack/react-query";
import { type RefObject, useEffect, useRef } from "react";
import { api } from "../../client/http";
import { fetchAfterCurrent, queryClient, refetchQueries } from "../../client/queries";
import type { SlashCommand } from "../../protocol/generated";
import { checkEngine } from "../../state/engines";
import {
  useAgentId,
  useChatId,
  useEngineName,
  useFolder,
  useIsRunning,
  useServer,
} from "../../state/hooks";
import { FileIndex } from "./fileIndex";

export interface CompletionSources {
  commands?: SlashCommand[];
  files?: FileIndex | Error;
  /** True while `files` is being replaced by a newer list. */
  isListing: boolean;
  listFilesAgain(): void;
}

// The focus comes and goes often, and a large folder is slow to list.
const FILES_FRESH_MS = 5000;

/**
 * When the message box is focused, starts the engine and fetches the completions for `@` and `/`.
 */
export function usePrewarm(box: RefObject<HTMLElement | null>) {
  const chatId = useChatId();
  const folder = useFolder();
  const isReady = useServer((state) => state.connection === "open");
  const running = useIsRunning();
  const plan = { path: folder, engine: useEngineName(), agent_id: useAgentId() };

  // Both queries are disabled so that rendering sends nothing: reading a chat must start no engine.
  const commandsQuery = queryOptions({
    queryKey: ["slash-commands", chatId, plan],
    queryFn: () => api.warm(chatId, plan),
    enabled: false,
  });
  const filesQuery = queryOptions({
    queryKey: ["file-index", chatId, folder],
    queryFn: () => api.files(chatId, folder).then(FileIndex.of),
    enabled: false,
    staleTime: FILES_FRESH_MS,
  });
  const commands = useQuery(commandsQuery);
  const files = useQuery(filesQuery);
  const hasFocus = () => document.activeElement === box.current;

  const prewarm = () => {
    if (!isReady) return;
    void checkEngine(plan.engine);
    // A failure is ignored here, because sending the message will report it.
    void queryClient.prefetchQuery(commandsQuery);
    void queryClient.prefetchQuery(filesQuery);
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: only these change what is warmed
  useEffect(() => {
    if (hasFocus()) prewarm();
  }, [chatId, folder, plan.engine, plan.agent_id, isReady]);

  // A turn may create files, so the list is stale once the turn ends.
  const wasRunning = useRef(running);
  useEffect(() => {
    const hasEnded = wasRunning.current && !running;
    wasRunning.current = running;
    if (!hasEnded) return;
    void refetchQueries(filesQuery.queryKey).then(() => {
      if (hasFocus()) void queryClient.prefetchQuery(filesQuery);
    });
  });

  const listFilesAgain = () => {
    // A failure is shown in the list of mentions, as the query's error.
    if (isReady) fetchAfterCurrent({ ...filesQuery, staleTime: 0 }).catch(() => {});
  };

  const sources: CompletionSources = {
    commands: commands.data?.commands,
    files: files.error ?? files.data,
    isListing: files.isFetching,
    listFilesAgain,
  };
  return { sources, prewarm };
}
