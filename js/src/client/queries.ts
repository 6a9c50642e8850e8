// The panel reads from the server with TanStack Query. All the panels of a page share this client.
import {
  type FetchQueryOptions,
  focusManager,
  QueryClient,
  type QueryKey,
} from "@tanstack/react-query";
import { useEffect, useRef } from "react";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // Files and chats change outside the panel, so data is dropped once nothing shows it.
      gcTime: 0,
      // The server's error messages are written for the user, who should see them at once.
      retry: false,
      // A server on localhost is reachable even when the browser reports that it is offline.
      networkMode: "always",
      // JupyterHub counts every request as activity, so each query opts in to refetching.
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
    },
  },
});

// The default event, `visibilitychange`, misses a return from an editor in a window alongside.
focusManager.setEventListener((onFocus) => {
  const listener = () => onFocus();
  addEventListener("focus", listener);
  return () => removeEventListener("focus", listener);
});

/**
 * Fetches the enabled queries under `queryKey` again, and marks the disabled ones as stale.
 * A request in flight is cancelled first, because its reply may predate the change.
 */
export async function refetchQueries(queryKey: QueryKey): Promise<void> {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

/**
 * Like `refetchQueries`, but a request in flight finishes first. Use it for events that may come
 * faster than the server replies, since cancelling each time would then never show a result.
 */
export async function refetchAfterCurrent(queryKey: QueryKey): Promise<void> {
  const refetch = () => queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
  if (queryClient.isFetching({ queryKey }) > 0) await refetch();
  await refetch();
}

/** Like `fetchQuery`, but first lets a request in flight finish, since it may predate a change. */
export async function fetchAfterCurrent<Data, Key extends QueryKey>(
  query: FetchQueryOptions<Data, Error, Data, Key>,
): Promise<Data> {
  if (queryClient.isFetching({ queryKey: query.queryKey }) > 0) {
    await queryClient.prefetchQuery(query);
  }
  return queryClient.fetchQuery(query);
}

/** Refetches when `version` changes. Unlike a change of key, this keeps the old data on screen. */
export function useRefetchOnChange(queryKey: QueryKey, version: unknown): void {
  const lastVersion = useRef(version);
  useEffect(() => {
    if (lastVersion.current === version) return;
    lastVersion.current = version;
    void refetchQueries(queryKey);
  });
}

/** Await this first in a query function: a query that is cancelled meanwhile sends no request. */
export async function debounce(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
