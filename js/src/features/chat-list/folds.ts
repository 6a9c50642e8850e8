// Which rows of the list are folded. The browser owns it.
import { useLayoutEffect } from "react";
import { createStore, useStore } from "zustand";
import { inBrowser } from "../../client/saved";

type Folds = Record<string, boolean>;

const folds = createStore<Folds>(() => ({}));

function saved(): Folds {
  return inBrowser.get("folds") ?? folds.getState();
}

export function useFolds(): Folds {
  useLayoutEffect(() => folds.setState(saved()), []);
  return useStore(folds);
}

export function fold(key: string, isFolded: boolean): void {
  // On top of what is saved, since another tab may have folded something meanwhile.
  folds.setState({ ...saved(), [key]: isFolded });
  inBrowser.set("folds", folds.getState());
}
