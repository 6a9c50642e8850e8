// Sends the prompts that come from buttons in a notebook, such as "Fix with Paddock".
import { containsPath, projectFolderFor, workFolder } from "./folders";
import { send } from "./outbox";
import { server } from "./server";
import { startChat, type View } from "./view";

/** Uses the panel's chat if its folder contains the notebook, and otherwise starts a new chat. */
export function sendPendingPrompt(view: View): void {
  const { pendingPrompt, chatId } = view.getState();
  if (!pendingPrompt) return;
  view.setState({ pendingPrompt: null });
  const { chats, projects, options } = server.getState();
  const chat = chats[chatId];
  const chatFolder = workFolder(chat, projects, options?.root);
  const message = { ...pendingPrompt, files: [], typed: true };
  if (
    chatFolder !== undefined &&
    !chat?.retired &&
    containsPath(chatFolder, pendingPrompt.focus.path)
  ) {
    send({ ...message, chatId, beginning: null });
    return;
  }
  const folder = projectFolderFor(
    pendingPrompt.focus.path.split("/").slice(0, -1).join("/"),
    Object.values(projects),
  );
  startChat(view, folder);
  const { chatId: newId, settings } = view.getState();
  send({ ...message, chatId: newId, beginning: { folder, settings } });
}
