// What the user is typing. The browser owns it.
import { createStore } from "zustand";
import { inBrowser } from "../client/saved";

/** The key of the draft for a chat that has not begun. Any other key is a chat's id. */
export const UNBEGUN = "new";

export const drafts = createStore<Record<string, string>>(() => ({}));

export function loadDraft(key: string): void {
  drafts.setState({ [key]: inBrowser.get<string>(`draft:${key}`) ?? drafts.getState()[key] ?? "" });
}

export function setDraft(key: string, text: string): void {
  drafts.setState({ [key]: text });
  inBrowser.set(`draft:${key}`, text || null);
}

/** Gives back the text of a message that was not sent, ahead of whatever was typed since. */
export function restoreDraft(key: string, text: string): void {
  loadDraft(key);
  setDraft(key, [text, drafts.getState()[key]].filter(Boolean).join("\n\n"));
}
