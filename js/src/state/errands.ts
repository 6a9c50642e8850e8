// Messages that buttons in a notebook send.
import { holds, homeOf, workFolder } from "./folders";
import { send } from "./outbox";
import { server } from "./server";
import { startChat, type View } from "./view";

/** It goes to the panel's chat if that works where the notebook is, and otherwise to a new one. */
export function sendErrand(view: View): void {
  const { errand, chatId } = view.getState();
  if (!errand) return;
  view.setState({ errand: null });
  const { chats, projects, options } = server.getState();
  const chat = chats[chatId];
  const home = workFolder(chat, projects, options?.root);
  const message = { ...errand, files: [], typed: true };
  if (home !== undefined && !chat?.retired && holds(home, errand.focus.path)) {
    send({ ...message, chatId, beginning: null });
    return;
  }
  const folder = homeOf(
    errand.focus.path.split("/").slice(0, -1).join("/"),
    Object.values(projects),
  );
  startChat(view, folder);
  const { chatId: newId, settings } = view.getState();
  send({ ...message, chatId: newId, beginning: { folder, settings } });
}
