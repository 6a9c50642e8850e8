import { type RefObject, useEffect, useRef, useState } from "react";
import { api } from "../../client/http";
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

export interface Sources {
  commands?: SlashCommand[];
  files?: FileIndex | Error;
}

// The focus comes and goes often, and a large folder is slow to list.
const FILES_FRESH_MS = 5000;

/** While the box has the focus, warms the engine and fetches what `@` and `/` complete. */
export function useHeadStart(box: RefObject<HTMLElement | null>) {
  const chatId = useChatId();
  const folder = useFolder();
  const isReady = useServer((state) => state.link === "open");
  const running = useIsRunning();
  const plan = { path: folder, engine: useEngineName(), agent_id: useAgentId() };
  const place = JSON.stringify([chatId, plan]);
  const [found, setFound] = useState<Sources & { place?: string }>({});
  const latest = useRef({ place, listedAt: 0 });

  const keep = (part: Sources) => {
    if (latest.current.place !== place) return;
    setFound((before) => ({ ...(before.place === place && before), ...part, place }));
  };
  const listFiles = () => {
    latest.current = { place, listedAt: Date.now() };
    const listing = api.files(chatId, folder).then(FileIndex.of);
    void listing.catch((error: Error) => error).then((files) => keep({ files }));
  };
  const begin = () => {
    if (!isReady) return;
    void checkEngine(plan.engine);
    // Only a head start: whatever is wrong is reported when the message is sent.
    api.warm(chatId, plan).then(keep, () => {});
    const { listedAt, place: listed } = latest.current;
    if (listed !== place || Date.now() - listedAt > FILES_FRESH_MS) listFiles();
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what a head start is for
  useEffect(() => {
    if (document.activeElement === box.current) begin();
  }, [place, isReady]);

  const wasRunning = useRef(running);
  useEffect(() => {
    // The turn may have made files.
    const hasEnded = wasRunning.current && !running;
    wasRunning.current = running;
    if (!hasEnded) return;
    latest.current.listedAt = 0;
    if (document.activeElement === box.current) listFiles();
  });

  const sources: Sources = found.place === place ? found : {};
  return { sources, begin };
}
