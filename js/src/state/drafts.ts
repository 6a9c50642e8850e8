// What the user is writing. The browser owns it.
import { createStore } from "zustand";
import { inBrowser, watchBrowser } from "../client/saved";
import type { Attachment, UserMessage } from "../protocol/generated";

export interface Draft {
  text: string;
  files: Attachment[];
  /** While a sent message is edited: its id, and the draft that comes back afterwards. */
  edit?: { messageId: string; displaced: Draft };
  /** The last rewrite, and through it those before. */
  enhanced?: { from: string; to: string; earlier?: Draft["enhanced"] };
}

/** The key of the draft for a chat that has not begun. Any other key is a chat's id. */
export const UNBEGUN = "new";
export const EMPTY_DRAFT: Draft = { text: "", files: [] };

export const drafts = createStore<Record<string, Draft>>(() => ({}));

export function draftOf(key: string): Draft {
  return drafts.getState()[key] ?? EMPTY_DRAFT;
}

export function loadDraft(key: string): void {
  drafts.setState({ [key]: inBrowser.get<Draft>(`draft:${key}`) ?? draftOf(key) });
}

/** Keeps up with what other tabs write and send, until `signal` aborts. */
export function followDraft(key: string, signal: AbortSignal): void {
  loadDraft(key);
  const take = (draft: Draft | null) => drafts.setState({ [key]: draft ?? EMPTY_DRAFT });
  watchBrowser(`draft:${key}`, take, signal);
}

export function setDraft(key: string, draft: Draft): void {
  drafts.setState({ [key]: draft });
  const isEmpty = !draft.text && draft.files.length === 0 && !draft.edit;
  inBrowser.set(`draft:${key}`, isEmpty ? null : draft);
}

export function changeDraft(key: string, change: Partial<Draft>): void {
  const draft = { ...draftOf(key), ...change };
  setDraft(key, draft.text ? draft : { ...draft, enhanced: undefined });
}

/** After sending, or on backing out of an edit. */
export function closeDraft(key: string): void {
  setDraft(key, draftOf(key).edit?.displaced ?? EMPTY_DRAFT);
}

export function beginEdit(
  key: string,
  message: Pick<UserMessage, "message_id" | "text" | "attachments">,
): void {
  const displaced = draftOf(key).edit?.displaced ?? draftOf(key);
  const edit = { messageId: message.message_id, displaced };
  setDraft(key, { text: message.text, files: message.attachments, edit });
}

/** Gives back a message that was not sent, ahead of whatever was written since. */
export function restoreDraft(key: string, text: string, files: Attachment[] = []): void {
  loadDraft(key);
  const since = draftOf(key);
  changeDraft(key, {
    text: [text, since.text].filter(Boolean).join("\n\n"),
    files: [...files, ...since.files],
  });
}
