/**
 * Stops an inline panel's key and mouse events from reaching its notebook, where `a` adds a cell
 * and `dd` deletes one. Lab's data attributes alone do not stop the notebook's own listeners.
 */
export function isolateFromNotebook(root: HTMLElement, signal: AbortSignal): void {
  root.dataset.lmSuppressShortcuts = "true";
  root.dataset.jpSuppressContextMenu = "true";
  // A click on plain text then leaves the focus in the panel, and not on the cell.
  root.tabIndex = -1;
  root.addEventListener("contextmenu", (event) => event.stopPropagation(), { signal });
  root.addEventListener("keydown", onKey, { signal });
}

function onKey(event: KeyboardEvent): void {
  event.stopPropagation();
  if ((event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase() === "s") {
    event.preventDefault();
    // Pass Save on to Lab from outside the notebook's node, so the notebook does not take the
    // focus.
    document.body.dispatchEvent(new KeyboardEvent(event.type, event));
  }
}
