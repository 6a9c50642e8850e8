import type { KeyboardEvent } from "react";

// Safari ends a composition just before the key event, and marks that event only by this code.
const IME_KEY_CODE = 229;

/** Whether an input method is handling this key, such as to commit or cancel a candidate. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
}

export function isSubmitKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !isComposing(event);
}
