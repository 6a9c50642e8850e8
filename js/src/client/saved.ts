import { pageConfig } from "./page";

/** Values kept in the browser, apart for each server on a Hub. A full store only forgets. */
class Saved {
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

export const inBrowser = new Saved(() => localStorage);
export const inTab = new Saved(() => sessionStorage);

/** Hears of what other tabs set. */
export function watchBrowser<Value>(
  name: string,
  changed: (value: Value | null) => void,
  signal: AbortSignal,
): void {
  const hear = (event: StorageEvent) => event.key === key(name) && changed(inBrowser.get(name));
  addEventListener("storage", hear, { signal });
}

/** Set while some chat is answering, so that the next load of Lab listens for its end. */
export const AWAITS_NEWS = "awaits-news";
