// The queries for a project's notes and routines.
import { type QueryKey, useQuery } from "@tanstack/react-query";
import { keeperApi } from "../../client/http";
import { refetchQueries, useRefetchOnChange } from "../../client/queries";
import type { Routine } from "../../protocol/generated";
import { useServer } from "../../state/hooks";

export function useNotes(projectId: string) {
  return useProjectQuery(projectId, ["notes", projectId], () => keeperApi.notes(projectId));
}

/** Returns the routines of every project. `projectId` only decides when they are refetched. */
export function useRoutines(projectId: string | null) {
  return useProjectQuery(projectId, ["routines"], keeperApi.routines);
}

export function useRuns({ id, project_id }: Routine) {
  return useProjectQuery(project_id, ["routine-runs", id], () => keeperApi.runs(id));
}

/**
 * Refetches when the window gets the focus or one of the project's chats has news.
 * It never polls, because that would stop JupyterHub from culling an idle server.
 */
function useProjectQuery<Data>(
  projectId: string | null,
  queryKey: QueryKey,
  queryFn: () => Promise<Data>,
) {
  const query = useQuery({ queryKey, queryFn, refetchOnWindowFocus: true });
  useRefetchOnChange(queryKey, useProjectActivity(projectId));
  return {
    // What the previous page fetched may be out of date, as it is after deleting a routine.
    data: query.isFetchedAfterMount ? query.data : undefined,
    error: query.error,
    refresh: () => refetchQueries(queryKey),
  };
}

/** A number that changes whenever one of the project's chats has news. */
function useProjectActivity(projectId: string | null): number {
  return useServer(({ chats }) => {
    let sum = 0;
    for (const chat of Object.values(chats)) {
      if (chat.project_id === projectId) sum += chat.news_seq + chat.updated_at;
    }
    return sum;
  });
}
