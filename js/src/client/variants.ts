// What the panel and the Lab plugin share about variants.

/** Sent on `window` when this page learns that a variant has started, changed or ended. */
export const VARIANTS_CHANGED = "paddock:variants-changed";

export function announceVariantsChanged(): void {
  dispatchEvent(new Event(VARIANTS_CHANGED));
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
