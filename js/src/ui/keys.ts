import type { KeyboardEvent } from "react";

// Safari ends a composition just before the key event, and marks that event only by this code.
const IME_KEY_CODE = 229;

/** Enter by itself, and not the Enter that commits an input method's candidate. */
export function isSubmitKey(event: KeyboardEvent): boolean {
  const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
  return event.key === "Enter" && !event.shiftKey && !composing;
}
