// Whether each engine is ready, and which models it offers.
import { queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { api, messageOf } from "../client/http";
import { fetchAfterCurrent, queryClient } from "../client/queries";
import type { Chat, EngineStatus } from "../protocol/generated";

export type EngineName = Chat["engine"];

export const ENGINE_NAMES: Record<EngineName, string> = { claude: "Claude Code", codex: "Codex" };
export const ALL_ENGINES = Object.keys(ENGINE_NAMES) as EngineName[];

function engineQuery(name: EngineName) {
  return queryOptions({
    queryKey: ["engine", name],
    queryFn: () => api.engine(name),
    // The request may start an engine process, so only a check sends it, never a render.
    enabled: false,
    staleTime: ({ state }) => (state.data?.problem ? 0 : Number.POSITIVE_INFINITY),
    gcTime: Number.POSITIVE_INFINITY,
  });
}

/** Asks the server unless the engine is known to be ready. Returns null if the request fails. */
export function checkEngine(name: EngineName): Promise<EngineStatus | null> {
  return queryClient.fetchQuery(engineQuery(name)).catch(warn);
}

/** Like `checkEngine`, for when the user may have mended a problem since a check began. */
export function checkEngineAgain(name: EngineName): Promise<EngineStatus | null> {
  return fetchAfterCurrent(engineQuery(name)).catch(warn);
}

function warn(error: unknown): null {
  console.warn("Paddock could not check the engine:", messageOf(error));
  return null;
}

/** Call this after reconnecting, because the server may have been restarted with an API key. */
export function recheckEngines(): void {
  for (const name of ALL_ENGINES) {
    if (cachedEngineStatus(name)) void checkEngineAgain(name);
  }
}

/** Undefined until `checkEngine` has succeeded for this engine. */
export function cachedEngineStatus(name: EngineName): EngineStatus | undefined {
  return queryClient.getQueryData(engineQuery(name).queryKey);
}

export function useEngineStatus(name: EngineName): EngineStatus | undefined {
  return useQuery(engineQuery(name)).data;
}

export function useEngineStatuses(names: EngineName[]): Map<EngineName, EngineStatus | undefined> {
  const results = useQueries({ queries: names.map(engineQuery) });
  return new Map(names.map((name, index) => [name, results[index]?.data]));
}
