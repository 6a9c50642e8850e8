// The messages that the user is writing. They are stored in the browser.
import { createStore } from "zustand";
import { browserStorage, watchBrowserStorage } from "../client/storage";
import type { Attachment, UserMessage } from "../protocol/generated";
import { type Mentions, withLabels, withLinks } from "./mentions";

export interface Draft {
  text: string;
  files: Attachment[];
  /** The cells and variables that were picked with `@`. */
  mentions?: Mentions;
  /** Set while a sent message is edited. `displaced` is the draft to restore afterwards. */
  edit?: { messageId: string; displaced: Draft };
  /** The last Enhance rewrite. `earlier` links to the ones before it, for repeated Undo. */
  enhanced?: { from: string; to: string; earlier?: Draft["enhanced"] };
}

/** The key of the draft for a chat that has not started. Any other key is a chat's id. */
export const NEW_CHAT_DRAFT_KEY = "new";
export const EMPTY_DRAFT: Draft = { text: "", files: [] };

export const drafts = createStore<Record<string, Draft>>(() => ({}));

export function draftOf(key: string): Draft {
  return drafts.getState()[key] ?? EMPTY_DRAFT;
}

export function loadDraft(key: string): void {
  drafts.setState({ [key]: browserStorage.get<Draft>(`draft:${key}`) ?? draftOf(key) });
}

/** Loads the draft and keeps it in sync with other tabs, until `signal` aborts. */
export function syncDraft(key: string, signal: AbortSignal): void {
  loadDraft(key);
  const take = (draft: Draft | null) => drafts.setState({ [key]: draft ?? EMPTY_DRAFT });
  watchBrowserStorage(`draft:${key}`, take, signal);
}

export function setDraft(key: string, draft: Draft): void {
  drafts.setState({ [key]: draft });
  const isEmpty = !draft.text && draft.files.length === 0 && !draft.edit;
  browserStorage.set(`draft:${key}`, isEmpty ? null : draft);
}

export function changeDraft(key: string, change: Partial<Draft>): void {
  const draft = { ...draftOf(key), ...change };
  setDraft(key, draft.text ? draft : { ...draft, enhanced: undefined, mentions: undefined });
}

/** Clears the draft after sending or cancelling. An edit restores the draft that it displaced. */
export function closeDraft(key: string): void {
  setDraft(key, draftOf(key).edit?.displaced ?? EMPTY_DRAFT);
}

export function beginEdit(
  key: string,
  message: Pick<UserMessage, "message_id" | "text" | "attachments">,
): void {
  const displaced = draftOf(key).edit?.displaced ?? draftOf(key);
  const edit = { messageId: message.message_id, displaced };
  setDraft(key, { ...withLabels(message.text), files: message.attachments, edit });
}

/** Turns an edit into an ordinary draft, followed by the draft that the edit displaced. */
export function keepEditAsDraft(key: string): void {
  const { text, files, mentions, edit } = draftOf(key);
  if (!edit) return;
  closeDraft(key);
  restoreDraft(key, withLinks(text, mentions), files);
}

/** Puts an unsent message back into the draft, before any text that was written since. */
export function restoreDraft(key: string, text: string, files: Attachment[] = []): void {
  loadDraft(key);
  const since = draftOf(key);
  const joined = [text, withLinks(since.text, since.mentions)].filter(Boolean).join("\n\n");
  changeDraft(key, { ...withLabels(joined), files: [...files, ...since.files] });
}
