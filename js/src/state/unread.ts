// Tracks which chats are unread, and notifies the user when one finishes or needs them.
import type { Host } from "../client/host";
import { api } from "../client/http";
import { browserStorage, HAS_RUNNING_CHAT_KEY } from "../client/storage";
import type { Chat } from "../protocol/generated";
import { runInOrder } from "./outbox";
import { type ServerState, server, storeRead } from "./server";

const MARKED_UNREAD = -1;
const TITLE_CHARACTERS = 80;

const ENDINGS = {
  completed: "has finished a turn",
  stopped: "was stopped",
  failed: "has failed",
  interrupted: "was interrupted",
};

const visibleChatIds: string[] = [];
const hosts: Host[] = [];
const dismissers = new Map<string, () => void>();
let isListening = false;

export function isUnread(chat: Chat, reads: ServerState["reads"]): boolean {
  return (reads[chat.id] ?? 0) < chat.news_seq;
}

export async function markRead(chatId: string, isRead: boolean): Promise<void> {
  const { chats, reads } = server.getState();
  const chat = chats[chatId];
  if (!chat || isUnread(chat, reads) !== isRead) return;
  storeRead(chatId, isRead ? chat.seq : MARKED_UNREAD);
  await runInOrder(chatId, () => api.markRead(chatId, { seq: isRead ? chat.seq : null }));
}

/** Marks the chat as read, and keeps it so until the returned function is called. */
export function markVisible(chatId: string): () => void {
  visibleChatIds.push(chatId);
  markReadIgnoringErrors(chatId);
  return () => void visibleChatIds.splice(visibleChatIds.indexOf(chatId), 1);
}

/**
 * Registers a host that can show notifications. A page notifies once, however many panels it has.
 */
export function registerNotifier(host: Host, signal: AbortSignal): void {
  if (!isListening) server.subscribe(onServerChange);
  isListening = true;
  hosts.push(host);
  signal.addEventListener("abort", () => hosts.splice(hosts.indexOf(host), 1));
}

function markReadIgnoringErrors(chatId: string): void {
  // If the request fails, the next `hello` reports the chat as unread, and it is marked again.
  markRead(chatId, true).catch(() => {});
}

function onServerChange(state: ServerState, before: ServerState): void {
  if (state.chats !== before.chats) onChatsChange(state, before);
  else if (state.reads === before.reads) return;
  const { chats, reads } = server.getState();
  for (const chatId of dismissers.keys()) {
    const chat = chats[chatId];
    if (!chat || !isUnread(chat, reads)) dismissNotification(chatId);
  }
}

function onChatsChange(state: ServerState, before: ServerState): void {
  const chats = Object.values(state.chats);
  const hasRunningChat = chats.some(
    (chat) => chat.status === "running" || chat.background.length > 0,
  );
  if (hasRunningChat !== Boolean(browserStorage.get(HAS_RUNNING_CHAT_KEY))) {
    browserStorage.set(HAS_RUNNING_CHAT_KEY, hasRunningChat || null);
  }
  const isHello = state.reads !== before.reads;
  for (const chat of chats) {
    const hasNews = chat.news_seq > (before.chats[chat.id]?.news_seq ?? 0);
    if (!(hasNews || isHello) || !isUnread(chat, state.reads)) continue;
    if (visibleChatIds.includes(chat.id)) markReadIgnoringErrors(chat.id);
    else if (hasNews && before.options && !reportsToParent(chat, state)) notify(chat);
  }
}

/** A child does not notify while its parent runs, or many children would bury the parent's news. */
function reportsToParent({ origin, status }: Chat, { chats }: ServerState): boolean {
  return status !== "waiting" && chats[origin?.spawners.at(-1) ?? ""]?.status === "running";
}

function notify({ id, title, status, last_outcome }: Chat): void {
  dismissNotification(id);
  const needsUser = status === "waiting";
  const name = `“${title.slice(0, TITLE_CHARACTERS)}”`;
  const message = `${name} ${needsUser ? "needs you" : ENDINGS[last_outcome ?? "completed"]}`;
  const host = hosts.find((candidate) => candidate.notify);
  const dismiss = host?.notify?.(message, id, needsUser || last_outcome === "failed");
  if (dismiss) dismissers.set(id, dismiss);
}

function dismissNotification(chatId: string): void {
  dismissers.get(chatId)?.();
  dismissers.delete(chatId);
}
