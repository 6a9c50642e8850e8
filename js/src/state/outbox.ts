// Messages on their way to the server. They last through a reload, and a retry keeps their ids.
import { createStore } from "zustand";
import { api, messageOf, Unreachable } from "../client/http";
import { newId } from "../client/ids";
import { inTab } from "../client/saved";
import type { Attachment, Focus, SendMessage } from "../protocol/generated";
import { beginEdit, restoreDraft, UNBEGUN } from "./drafts";
import { checkEngine, engines } from "./engines";
import { noteChat, noteProject, server, transcriptOf } from "./server";

/** How a chat begins. `folder` is a path from the Jupyter root, or null for scratch. */
export interface Beginning {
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
  beginning: Beginning | null;
  /** Typed by the user, and so given back to the composer if it cannot be sent. */
  typed: boolean;
}

interface Outbox {
  sending: Outgoing[];
  /** Acknowledged, and still shown from here until its event arrives. */
  sent: Outgoing[];
  /** By chat, the last message that could not be sent. */
  failed: Record<string, (Outgoing & { cause: string }) | undefined>;
}

const RETRY_DELAYS_MS = [200, 600, 1500];

export const outbox = createStore<Outbox>(() => ({ sending: [], sent: [], failed: {} }));

// By message, the chat's last event when the server acknowledged it.
const acknowledgedAt = new Map<string, number>();
let resumed = false;
const waiting: Array<(nothing: null) => void> = [];
const lines = new Map<string, Promise<unknown>>();

/** Runs a chat's commands in the order that the user gave them, so Stop never overtakes Send. */
export function inOrder<Result>(chatId: string, command: () => Promise<Result>): Promise<Result> {
  const result = (lines.get(chatId) ?? Promise.resolve()).then(command, command);
  lines.set(chatId, result);
  return result;
}

export function send(message: Omit<Outgoing, "id">): void {
  // A message whose acknowledgement was lost may have arrived. Under its old id, it counts once.
  const failed = outbox.getState().failed[message.chatId];
  const isRetry = failed && contentOf(failed) === contentOf(message) && !isAccepted(failed);
  enqueue({ ...message, id: isRetry ? failed.id : newId() });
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

/** Takes up what the last load of this tab had not finished sending. */
export function resumeSending(): void {
  if (resumed) return;
  resumed = true;
  server.subscribe(forgetAccepted);
  inTab.get<Outgoing[]>("outbox")?.forEach(enqueue);
}

/** Stop must not wait in line behind a message that waits to hear whether the engine is ready. */
export function hurry(): void {
  for (const goOn of waiting.splice(0)) goOn(null);
}

function hurried(): Promise<null> {
  return new Promise((resolve) => waiting.push(resolve));
}

export function dismissFailure(chatId: string): void {
  outbox.setState(({ failed }) => ({ failed: { ...failed, [chatId]: undefined } }));
}

function enqueue(message: Outgoing): void {
  // Ahead of any change to a store, so that the request leaves before the panel redraws.
  void inOrder(message.chatId, () => deliver(message));
  dismissFailure(message.chatId);
  setSending([...outbox.getState().sending, message]);
}

async function deliver(message: Outgoing): Promise<void> {
  try {
    await withRetries(() => post(message));
    outbox.setState(({ sent }) => ({ sent: [...sent, message] }));
    forgetAccepted();
  } catch (error) {
    if (!isAccepted(message)) giveBack(message, messageOf(error));
  }
  setSending(outbox.getState().sending.filter((other) => other !== message));
}

function giveBack(message: Outgoing, cause: string): void {
  const { chatId, text, files, replaces, typed } = message;
  if (replaces) beginEdit(chatId, { message_id: replaces, text, attachments: files });
  else if (typed) restoreDraft(server.getState().chats[chatId] ? chatId : UNBEGUN, text, files);
  outbox.setState(({ failed }) => ({ failed: { ...failed, [chatId]: { ...message, cause } } }));
}

async function post(message: Outgoing): Promise<void> {
  const { chatId, id, text, files, focus, replaces, beginning } = message;
  const name = server.getState().chats[chatId]?.engine ?? beginning?.settings.engine ?? "claude";
  const engine = engines.getState()[name] ?? (await Promise.race([checkEngine(name), hurried()]));
  if (engine?.problem) throw new Error(engine.problem.message);
  const settings = beginning && {
    project_id: beginning.folder === null ? null : await projectAt(beginning.folder),
    branch: beginning.branch,
    ...beginning.settings,
  };
  const attachments = files.map((file) => file.id);
  const chat = await api.send(chatId, { id, text, attachments, focus, replaces, ...settings });
  acknowledgedAt.set(id, chat.seq);
  noteChat(chat);
}

export async function projectAt(path: string): Promise<string> {
  const known = Object.values(server.getState().projects).find((project) => project.path === path);
  const project = known ?? (await api.openProject({ path }));
  noteProject(project);
  return project.id;
}

async function withRetries(attempt: () => Promise<void>): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
  return attempt();
}

function isAccepted({ chatId, id }: Outgoing): boolean {
  const { accepted, seq } = transcriptOf(server.getState(), chatId);
  // Its event may lie in an older page by now, or may have been reverted.
  return id in accepted || seq >= (acknowledgedAt.get(id) ?? Number.POSITIVE_INFINITY);
}

function forgetAccepted(): void {
  const { sent } = outbox.getState();
  if (sent.some(isAccepted)) outbox.setState({ sent: sent.filter((item) => !isAccepted(item)) });
}

function setSending(sending: Outgoing[]): void {
  if (sending.length === 0) hurry();
  outbox.setState({ sending });
  inTab.set("outbox", sending.length > 0 ? sending : null);
}
