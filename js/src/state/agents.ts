// The user's agents. They are fetched when first shown, and polled while one is being built.
import { queryOptions } from "@tanstack/react-query";
import { agentsApi } from "../client/http";
import { fetchAfterCurrent, queryClient } from "../client/queries";
import type { Agent } from "../protocol/generated";

const BUILD_POLL_MS = 500;

export const agentsQuery = queryOptions({
  queryKey: ["agents"],
  queryFn: async () => (await agentsApi.list()).agents,
  gcTime: Number.POSITIVE_INFINITY,
  refetchInterval: ({ state }) => {
    const isBuilding = state.data?.some((agent) => agent.is_building);
    return isBuilding && !state.error ? BUILD_POLL_MS : false;
  },
});

/** Fetches the list as it is now, and rejects if that fails. */
export async function loadAgents(): Promise<void> {
  await fetchAfterCurrent(agentsQuery);
}

/** Looks only in the list that was last fetched. */
export function agentWith(id: string | null | undefined): Agent | undefined {
  return queryClient.getQueryData(agentsQuery.queryKey)?.find((agent) => agent.id === id);
}
