import { useEffect, useState } from "react";

interface Loaded<Value> {
  value?: Value;
  error?: Error;
}

/** The outcome of `load`, which runs again whenever `key` changes. Empty while it is under way. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value> & { key?: string }>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for what `load` reads
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (value) => isCurrent && setLoaded({ key, value }),
      (error) => isCurrent && setLoaded({ key, error }),
    );
    return () => {
      isCurrent = false;
    };
  }, [key]);
  return loaded.key === key ? loaded : {};
}
