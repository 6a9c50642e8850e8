import { pageConfig } from "./page";

/**
 * JSON values in browser storage, kept separately for each server on a JupyterHub. If the storage
 * is full, a write is logged and dropped.
 */
class JsonStorage {
  constructor(private readonly storage: () => Storage) {}

  get<Value>(name: string): Value | null {
    try {
      return JSON.parse(this.storage().getItem(key(name)) ?? "null");
    } catch {
      return null;
    }
  }

  /** Null removes the value. */
  set(name: string, value: unknown): void {
    try {
      if (value === null) this.storage().removeItem(key(name));
      else this.storage().setItem(key(name), JSON.stringify(value));
    } catch (error) {
      console.warn("Paddock could not save in this browser:", error);
    }
  }
}

function key(name: string): string {
  return `paddock:${pageConfig().baseUrl}:${name}`;
}

export const browserStorage = new JsonStorage(() => localStorage);
export const tabStorage = new JsonStorage(() => sessionStorage);

/** Calls `changed` when another tab sets this value, until `signal` aborts. */
export function watchBrowserStorage<Value>(
  name: string,
  changed: (value: Value | null) => void,
  signal: AbortSignal,
): void {
  const onStorage = (event: StorageEvent) => {
    if (event.key === key(name)) changed(browserStorage.get(name));
  };
  addEventListener("storage", onStorage, { signal });
}

/** This key is set while a chat is running, so that a reloaded Lab connects and can notify. */
export const HAS_RUNNING_CHAT_KEY = "awaits-news";
