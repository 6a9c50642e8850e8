import { useEffect, useRef, useState } from "react";
import { useServer } from "../../state/hooks";

/**
 * Fetches again when `refresh` is called, the window gets the focus or a turn of the project ends,
 * and keeps the last value meanwhile. It never polls, which would keep a Hub awake.
 */
export function useFetched<Value>(projectId: string | null, load: () => Promise<Value>) {
  const [found, setFound] = useState<{ value?: Value; error?: Error }>({});
  const requests = useRef(0);
  const refresh = async () => {
    const request = ++requests.current;
    const outcome = await load().then(
      (value) => ({ value, error: undefined }),
      (error) => ({ error }),
    );
    if (request === requests.current) setFound((before) => ({ ...before, ...outcome }));
  };
  const news = useServer(({ chats }) =>
    Object.values(chats).reduce(
      (sum, chat) => sum + (chat.project_id === projectId ? chat.news_seq + chat.updated_at : 0),
      0,
    ),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: `news` says when it may have changed
  useEffect(() => {
    void refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [news]);
  return { ...found, refresh };
}
