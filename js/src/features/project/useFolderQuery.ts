import { skipToken, useQuery } from "@tanstack/react-query";
import { api } from "../../client/http";
import { useFolder, useIsRunning } from "../../state/hooks";

/** It is disabled during a turn, and so runs again after one, which may have changed the folder. */
export function useFolderQuery() {
  const path = useFolder();
  const running = useIsRunning();
  return useQuery({
    queryKey: ["folder", path],
    queryFn: path === null ? skipToken : () => api.folder(path),
    enabled: path !== null && !running,
  });
}
