// Which chats have news that the user has not seen, and telling the user of it.
import type { Host } from "../client/host";
import { api } from "../client/http";
import { AWAITS_NEWS, inBrowser } from "../client/saved";
import type { Chat } from "../protocol/generated";
import { inOrder } from "./outbox";
import { noteRead, type ServerState, server } from "./server";

const MARKED_UNREAD = -1;
const TITLE_CHARACTERS = 80;

const ENDINGS = {
  completed: "has finished a turn",
  stopped: "was stopped",
  failed: "has failed",
  interrupted: "was interrupted",
};

const inSight: string[] = [];
const hosts: Host[] = [];
const withdrawals = new Map<string, () => void>();
let isListening = false;

export function isUnread(chat: Chat, reads: ServerState["reads"]): boolean {
  return (reads[chat.id] ?? 0) < chat.news_seq;
}

export async function markRead(chatId: string, isRead: boolean): Promise<void> {
  const { chats, reads } = server.getState();
  const chat = chats[chatId];
  if (!chat || isUnread(chat, reads) !== isRead) return;
  noteRead(chatId, isRead ? chat.seq : MARKED_UNREAD);
  await inOrder(chatId, () => api.markRead(chatId, { seq: isRead ? chat.seq : null }));
}

/** Says that the user sees the chat, until the returned function is called. */
export function lookAt(chatId: string): () => void {
  inSight.push(chatId);
  readQuietly(chatId);
  return () => void inSight.splice(inSight.indexOf(chatId), 1);
}

/** A page notifies once, however many panels it has. */
export function notifyThrough(host: Host, signal: AbortSignal): void {
  if (!isListening) server.subscribe(hear);
  isListening = true;
  hosts.push(host);
  signal.addEventListener("abort", () => hosts.splice(hosts.indexOf(host), 1));
}

function readQuietly(chatId: string): void {
  // If the server does not hear of it, its next greeting says so, and this is tried again.
  markRead(chatId, true).catch(() => {});
}

function hear(state: ServerState, before: ServerState): void {
  if (state.chats !== before.chats) hearChats(state, before);
  else if (state.reads === before.reads) return;
  const { chats, reads } = server.getState();
  for (const chatId of withdrawals.keys()) {
    const chat = chats[chatId];
    if (!chat || !isUnread(chat, reads)) withdraw(chatId);
  }
}

function hearChats(state: ServerState, before: ServerState): void {
  const chats = Object.values(state.chats);
  const awaitsNews = chats.some((chat) => chat.status === "running" || chat.background.length > 0);
  if (awaitsNews !== Boolean(inBrowser.get(AWAITS_NEWS))) {
    inBrowser.set(AWAITS_NEWS, awaitsNews || null);
  }
  const isGreeting = state.reads !== before.reads;
  for (const chat of chats) {
    const hasNews = chat.news_seq > (before.chats[chat.id]?.news_seq ?? 0);
    if (!(hasNews || isGreeting) || !isUnread(chat, state.reads)) continue;
    if (inSight.includes(chat.id)) readQuietly(chat.id);
    else if (hasNews && before.options && !reportsToParent(chat, state)) notify(chat);
  }
}

/** Twenty children that finish would bury the news of the parent that waits for them. */
function reportsToParent({ origin, status }: Chat, { chats }: ServerState): boolean {
  return status !== "waiting" && chats[origin?.spawners.at(-1) ?? ""]?.status === "running";
}

function notify({ id, title, status, last_outcome }: Chat): void {
  withdraw(id);
  const needsUser = status === "waiting";
  const name = `“${title.slice(0, TITLE_CHARACTERS)}”`;
  const message = `${name} ${needsUser ? "needs you" : ENDINGS[last_outcome ?? "completed"]}`;
  const withdrawal = hosts
    .find((host) => host.notify)
    ?.notify?.(message, id, needsUser || last_outcome === "failed");
  if (withdrawal) withdrawals.set(id, withdrawal);
}

function withdraw(chatId: string): void {
  withdrawals.get(chatId)?.();
  withdrawals.delete(chatId);
}
