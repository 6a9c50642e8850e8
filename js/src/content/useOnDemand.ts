import { useEffect, useState } from "react";

type Load<Module> = () => Promise<Module>;

const loading = new Map<Load<unknown>, Promise<unknown>>();
const loaded = new Map<Load<unknown>, unknown>();

/** A large module: null until it has loaded, and for good if it cannot be. */
export function useOnDemand<Module>(load: Load<Module>, wanted = true): Module | null {
  const [, redraw] = useState(false);
  const missing = wanted && !loaded.has(load);
  useEffect(() => {
    if (!missing) return;
    const arrival = loading.get(load) ?? load().then((got) => loaded.set(load, got), console.warn);
    loading.set(load, arrival);
    void arrival.then(() => redraw(true));
  }, [load, missing]);
  return wanted && !missing ? (loaded.get(load) as Module) : null;
}
