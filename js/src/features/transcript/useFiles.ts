import { useMemo } from "react";
import { api, cellsApi, messageOf } from "../../client/http";
import type { Files } from "../../content/links";
import { useChatId, useFolder, usePanel } from "../../state/hooks";

const NAMES_PER_REQUEST = 200;
const BATCH_DELAY_MS = 30;

/** Returns null outside Lab. A scratch chat's own files are never found, as Lab cannot see them. */
export function useFiles(): Files | null {
  const { host, view } = usePanel();
  const chatId = useChatId();
  const inProject = useFolder() !== null;
  return useMemo(() => {
    const { openPath, showCell } = host;
    if (!openPath || !showCell) return null;
    const report = (error: unknown) => view.setState({ error: messageOf(error) });
    return {
      chatId,
      locate: inProject ? batchedLocator(chatId) : async () => null,
      open: (path) => void openPath(path).catch(report),
      showCell({ path, id }, writtenAt) {
        view.setState({ error: null });
        // The server follows renames, and knows the cells of an old notebook that has no ids.
        cellsApi.find(path, id, writtenAt).then(showCell).catch(report);
      },
    };
  }, [host, view, chatId, inProject]);
}

/** Returns a lookup function that batches the names from many calls into one request. */
function batchedLocator(chatId: string): Files["locate"] {
  let batch: { names: Set<string>; found: Promise<Map<string, string>> } | null = null;
  const sendBatch = async (names: Set<string>) => {
    await new Promise((resolve) => setTimeout(resolve, BATCH_DELAY_MS));
    if (batch?.names === names) batch = null;
    const reply = await api.locate(chatId, { names: [...names] }).catch(() => ({ paths: {} }));
    return new Map(Object.entries<string>(reply.paths));
  };
  return async (name) => {
    if (!batch || batch.names.size >= NAMES_PER_REQUEST) {
      const names = new Set<string>();
      batch = { names, found: sendBatch(names) };
    }
    batch.names.add(name);
    return (await batch.found).get(name) ?? null;
  };
}
