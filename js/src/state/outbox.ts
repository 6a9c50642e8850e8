// Messages on their way to the server. They last through a reload, and a retry keeps their ids.
import { createStore } from "zustand";
import { api, messageOf, UnreachableError } from "../client/http";
import { newId } from "../client/ids";
import { tabStorage } from "../client/storage";
import type { Attachment, Focus, SendMessage } from "../protocol/generated";
import { beginEdit, NEW_CHAT_DRAFT_KEY, restoreDraft } from "./drafts";
import { cachedEngineStatus, checkEngine } from "./engines";
import { server, storeChat, storeProject, transcriptOf } from "./server";

/** The setup of a new chat. `folder` is a path from the Jupyter root, or null for scratch. */
export interface NewChatSetup {
  folder: string | null;
  settings: NewChatSettings;
  branch?: string | null;
}

export type NewChatSettings = Pick<
  SendMessage,
  "agent_id" | "engine" | "access" | "model" | "effort" | "dont_ask"
>;

export interface Outgoing {
  chatId: string;
  id: string;
  text: string;
  files: Attachment[];
  focus?: Focus | null;
  /** The id of the message that this one is an edit of. */
  replaces?: string;
  beginning: NewChatSetup | null;
  /** True if the user typed it. Such a message returns to the composer if it cannot be sent. */
  typed: boolean;
}

interface Outbox {
  sending: Outgoing[];
  /**
   * Messages that the server has acknowledged. They are shown from here until their events arrive.
   */
  sent: Outgoing[];
  /** By chat, the last message that could not be sent. */
  failed: Record<string, (Outgoing & { cause: string }) | undefined>;
}

const RETRY_DELAYS_MS = [200, 600, 1500];

export const outbox = createStore<Outbox>(() => ({ sending: [], sent: [], failed: {} }));

// For each message id, the chat's latest event number when the server acknowledged the message.
const acknowledgedAt = new Map<string, number>();
let resumed = false;
const engineWaiters: Array<(nothing: null) => void> = [];
const commandQueues = new Map<string, Promise<unknown>>();

/** Runs a chat's commands in the order that the user gave them, so Stop never overtakes Send. */
export function runInOrder<Result>(
  chatId: string,
  command: () => Promise<Result>,
): Promise<Result> {
  const result = (commandQueues.get(chatId) ?? Promise.resolve()).then(command, command);
  commandQueues.set(chatId, result);
  return result;
}

/** Resolves to whether the server has the message. If not, the panel shows why. */
export function send(message: Omit<Outgoing, "id">): Promise<boolean> {
  // A failed message may have arrived after all. Reusing its id lets the server ignore a duplicate.
  const failed = outbox.getState().failed[message.chatId];
  const isRetry = failed && contentOf(failed) === contentOf(message) && !isAccepted(failed);
  return enqueue({ ...message, id: isRetry ? failed.id : newId() });
}

function contentOf({ text, files, replaces }: Omit<Outgoing, "id">): string {
  return JSON.stringify([text, files, replaces]);
}

/** The user's messages to a chat that its transcript does not have yet. */
export function outgoing(chatId: string): Outgoing[] {
  const { sent, sending } = outbox.getState();
  const messages = [...new Set([...sent, ...sending])];
  return messages.filter((message) => message.chatId === chatId && !isAccepted(message));
}

/** Resends the messages that were still being sent when this tab was reloaded. */
export function resumeSending(): void {
  if (resumed) return;
  resumed = true;
  server.subscribe(forgetAccepted);
  tabStorage.get<Outgoing[]>("outbox")?.forEach(enqueue);
}

/** Stops messages from waiting for the engine check, so that a Stop queued behind them can run. */
export function skipEngineWait(): void {
  for (const resolve of engineWaiters.splice(0)) resolve(null);
}

function engineWaitSkipped(): Promise<null> {
  return new Promise((resolve) => engineWaiters.push(resolve));
}

export function dismissFailure(chatId: string): void {
  outbox.setState(({ failed }) => ({ failed: { ...failed, [chatId]: undefined } }));
}

function enqueue(message: Outgoing): Promise<boolean> {
  // This comes before any store update, so that the request is sent before the panel re-renders.
  const delivery = runInOrder(message.chatId, () => deliver(message));
  dismissFailure(message.chatId);
  setSending([...outbox.getState().sending, message]);
  return delivery;
}

async function deliver(message: Outgoing): Promise<boolean> {
  try {
    await withRetries(() => post(message));
    outbox.setState(({ sent }) => ({ sent: [...sent, message] }));
    forgetAccepted();
    return true;
  } catch (error) {
    if (isAccepted(message)) return true;
    recordFailure(message, messageOf(error));
    return false;
  } finally {
    setSending(outbox.getState().sending.filter((other) => other !== message));
  }
}

function recordFailure(message: Outgoing, cause: string): void {
  const { chatId, text, files, replaces, typed } = message;
  if (replaces) beginEdit(chatId, { message_id: replaces, text, attachments: files });
  else if (typed)
    restoreDraft(server.getState().chats[chatId] ? chatId : NEW_CHAT_DRAFT_KEY, text, files);
  outbox.setState(({ failed }) => ({ failed: { ...failed, [chatId]: { ...message, cause } } }));
}

async function post(message: Outgoing): Promise<void> {
  const { chatId, id, text, files, focus, replaces, beginning } = message;
  const name = server.getState().chats[chatId]?.engine ?? beginning?.settings.engine ?? "claude";
  const engine =
    cachedEngineStatus(name) ?? (await Promise.race([checkEngine(name), engineWaitSkipped()]));
  if (engine?.problem) throw new Error(engine.problem.message);
  const settings = beginning && {
    project_id: beginning.folder === null ? null : await ensureProject(beginning.folder),
    branch: beginning.branch,
    ...beginning.settings,
  };
  const attachments = files.map((file) => file.id);
  const chat = await api.send(chatId, { id, text, attachments, focus, replaces, ...settings });
  acknowledgedAt.set(id, chat.seq);
  storeChat(chat);
}

export async function ensureProject(path: string): Promise<string> {
  const known = Object.values(server.getState().projects).find((project) => project.path === path);
  const project = known ?? (await api.openProject({ path }));
  storeProject(project);
  return project.id;
}

async function withRetries(attempt: () => Promise<void>): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
  return attempt();
}

function isAccepted({ chatId, id }: Outgoing): boolean {
  const { accepted, seq } = transcriptOf(server.getState(), chatId);
  // The event may be in an older page by now, or reverted, so also compare event numbers.
  return id in accepted || seq >= (acknowledgedAt.get(id) ?? Number.POSITIVE_INFINITY);
}

function forgetAccepted(): void {
  const { sent } = outbox.getState();
  if (sent.some(isAccepted)) outbox.setState({ sent: sent.filter((item) => !isAccepted(item)) });
}

function setSending(sending: Outgoing[]): void {
  if (sending.length === 0) skipEngineWait();
  outbox.setState({ sending });
  tabStorage.set("outbox", sending.length > 0 ? sending : null);
}
