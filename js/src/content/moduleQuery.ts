import { queryOptions } from "@tanstack/react-query";

/** Loads a large module once for the page. The data is null if the module cannot be loaded. */
export function moduleQuery<Module>(name: string, load: () => Promise<Module>) {
  return queryOptions({
    queryKey: ["module", name],
    queryFn: () =>
      load().catch((error) => {
        console.warn(error);
        return null;
      }),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: Number.POSITIVE_INFINITY,
  });
}
