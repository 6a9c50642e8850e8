// What the user does to a chat, from whichever part of the panel.
import { api, messageOf } from "../client/http";
import type { Chat } from "../protocol/generated";
import { inOrder, projectAt } from "./outbox";
import { noteChat, server } from "./server";
import { openChat, requestFocus, type View } from "./view";

export type Command = (chatId: string) => Promise<Chat>;

export async function run(chatId: string, command: Command): Promise<Chat> {
  const chat = await inOrder(chatId, () => command(chatId));
  noteChat(chat);
  return chat;
}

/** Shows a failure in the view, and then gives null. */
export function reporting<Result>(view: View, work: Promise<Result>): Promise<Result | null> {
  view.setState({ error: null });
  return work.catch((error) => {
    view.setState({ error: messageOf(error) });
    return null;
  });
}

/** Opens the chat that the command makes. */
export async function openCopy(view: View, chatId: string, command: Command): Promise<void> {
  const copy = await reporting(view, run(chatId, command));
  if (!copy) return;
  openChat(view, copy.id, "listed");
  requestFocus(view);
}

/** At once, unless that would end background tasks. */
export function clearContext(view: View): Promise<unknown> {
  const { chatId } = view.getState();
  if (!server.getState().chats[chatId]?.background.length)
    return reporting(view, run(chatId, api.clear));
  view.setState({ question: { kind: "clear" } });
  return Promise.resolve(true);
}

export function fork(view: View, chatId: string, messageId?: string): Promise<void> {
  return openCopy(view, chatId, () => api.fork(chatId, { message_id: messageId }));
}

/** A folder becomes a project by this. Scratch, which is null, has only routines. */
export async function openProject(view: View, folder: string | null): Promise<void> {
  const projectId = folder === null ? null : await reporting(view, projectAt(folder));
  if (folder !== null && projectId === null) return;
  const page = projectId ? "Overview" : "Routines";
  view.setState({ sheet: { kind: "project", projectId, page }, drawerOpen: false });
}
