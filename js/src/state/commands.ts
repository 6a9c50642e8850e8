// The user's commands on a chat, shared by all parts of the panel.
import { api, messageOf } from "../client/http";
import type { Chat } from "../protocol/generated";
import { ensureProject, runInOrder } from "./outbox";
import { server, storeChat } from "./server";
import { openChat, requestFocus, type View } from "./view";

export type Command = (chatId: string) => Promise<Chat>;

export async function runCommand(chatId: string, command: Command): Promise<Chat> {
  const chat = await runInOrder(chatId, () => command(chatId));
  storeChat(chat);
  return chat;
}

/** Awaits `work`. If it fails, shows the error in the view and resolves to null. */
export function withErrorNotice<Result>(view: View, work: Promise<Result>): Promise<Result | null> {
  view.setState({ error: null });
  return work.catch((error) => {
    view.setState({ error: messageOf(error) });
    return null;
  });
}

/** Opens the chat that the command makes. */
export async function openCopy(view: View, chatId: string, command: Command): Promise<void> {
  const copy = await withErrorNotice(view, runCommand(chatId, command));
  if (!copy) return;
  openChat(view, copy.id, "listed");
  requestFocus(view);
}

/** Clears the context at once, or asks first if that would end background tasks. */
export function clearContext(view: View): Promise<unknown> {
  const { chatId } = view.getState();
  if (!server.getState().chats[chatId]?.background.length)
    return withErrorNotice(view, runCommand(chatId, api.clear));
  view.setState({ dialog: { kind: "clear" } });
  return Promise.resolve(true);
}

export function fork(view: View, chatId: string, messageId?: string): Promise<void> {
  return openCopy(view, chatId, () => api.fork(chatId, { message_id: messageId }));
}

/**
 * Opens a folder's project sheet, creating the project if needed. Null opens scratch's routines.
 */
export async function openProject(view: View, folder: string | null): Promise<void> {
  const projectId = folder === null ? null : await withErrorNotice(view, ensureProject(folder));
  if (folder !== null && projectId === null) return;
  const page = projectId ? "Overview" : "Routines";
  view.setState({ sheet: { kind: "project", projectId, page }, drawerOpen: false });
}
