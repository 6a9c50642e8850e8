// Notices when the user works anywhere in the page but in a chat.
export const CHAT_PANEL = 'section[aria-label="Paddock"]';

// Menus and lists that a chat opens may lie outside its panel, but never inside these.
const WORK_AREAS = "#main, .lm-Menu, .jp-Dialog, .jp-ModalCommandPalette";
// Making room to watch the agent is not work.
const NOT_WORK = `${CHAT_PANEL}, .jp-SideBar, .lm-SplitPanel-handle, .lm-DockPanel-handle`;
const MAIN_AREA = "#jp-main-dock-panel, #main-panel";
const EDITORS = "input, textarea, [contenteditable]";
const MODIFIERS = ["Alt", "Control", "Meta", "Shift"];
const RECENT_MS = 5000;

let lastWorkAt = Number.NEGATIVE_INFINITY;
let lastChatAt = Number.NEGATIVE_INFINITY;

/** A time on the clock of `performance.now()`. */
export function hasWorkedSince(time: number): boolean {
  return lastWorkAt > time;
}

/** Whether the user is in the middle of something, and has not turned to a chat since. */
export function isWorking(): boolean {
  const focused = document.activeElement;
  if (focused?.closest(EDITORS) && !focused.closest(CHAT_PANEL)) return true;
  return lastWorkAt > lastChatAt && hasWorkedSince(performance.now() - RECENT_MS);
}

export function noteWork(): void {
  lastWorkAt = performance.now();
}

function note(event: Event): void {
  const { target, type } = event;
  if (!event.isTrusted || !(target instanceof Element)) return;
  if (event instanceof KeyboardEvent && MODIFIERS.includes(event.key)) return;
  if (target.closest(CHAT_PANEL)) lastChatAt = performance.now();
  // A link in a chat may open a document, which then gets the focus.
  const areas = type === "focusin" ? MAIN_AREA : WORK_AREAS;
  if (target.closest(areas) && !target.closest(NOT_WORK)) noteWork();
}

// These only listen, so every event goes on as it would without them.
for (const type of ["wheel", "pointerdown", "keydown", "input", "focusin"]) {
  addEventListener(type, note, { capture: true, passive: true });
}
