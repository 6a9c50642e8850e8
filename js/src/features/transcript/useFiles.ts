import { useMemo } from "react";
import { api, messageOf } from "../../client/http";
import type { Files } from "../../content/links";
import { useChatId, useFolder, usePanel } from "../../state/hooks";

const NAMES_PER_REQUEST = 200;
const GATHER_MS = 30;

/** Null where no file can be opened: outside Lab, or in a scratch chat, which Lab cannot see. */
export function useFiles(): Files | null {
  const { host, view } = usePanel();
  const chatId = useChatId();
  const inProject = useFolder() !== null;
  return useMemo(() => {
    const { openPath } = host;
    if (!openPath || !inProject) return null;
    const report = (error: unknown) => view.setState({ error: messageOf(error) });
    return { locate: locator(chatId), open: (path) => void openPath(path).catch(report) };
  }, [host, view, chatId, inProject]);
}

/** Asks for many names in one request. */
function locator(chatId: string): Files["locate"] {
  let batch: { names: Set<string>; found: Promise<Map<string, string>> } | null = null;
  const gather = async (names: Set<string>) => {
    await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    if (batch?.names === names) batch = null;
    const reply = await api.locate(chatId, { names: [...names] }).catch(() => ({ paths: {} }));
    return new Map(Object.entries<string>(reply.paths));
  };
  return async (name) => {
    if (!batch || batch.names.size >= NAMES_PER_REQUEST) {
      const names = new Set<string>();
      batch = { names, found: gather(names) };
    }
    batch.names.add(name);
    return (await batch.found).get(name);
  };
}
