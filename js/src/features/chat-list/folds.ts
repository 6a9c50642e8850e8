// Which rows of the chat list are folded. This is stored in the browser.
import { useLayoutEffect } from "react";
import { createStore, useStore } from "zustand";
import { browserStorage } from "../../client/storage";

type Folds = Record<string, boolean>;

const folds = createStore<Folds>(() => ({}));

function saved(): Folds {
  return browserStorage.get("folds") ?? folds.getState();
}

export function useFolds(): Folds {
  useLayoutEffect(() => folds.setState(saved()), []);
  return useStore(folds);
}

export function fold(key: string, isFolded: boolean): void {
  // Start from the saved value, because another tab may have changed it.
  folds.setState({ ...saved(), [key]: isFolded });
  browserStorage.set("folds", folds.getState());
}
