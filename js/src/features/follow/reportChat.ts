import type { Follower } from "../../client/follow";
import type { Chat } from "../../protocol/generated";
import { outbox } from "../../state/outbox";
import { server, watchWork } from "../../state/server";

/** Tells the follower what happens in the chat, in order, until `signal` aborts. */
export function reportChat(chatId: string, loading: Promise<Follower>, signal: AbortSignal): void {
  const ready = loading.catch((error) => console.warn("Paddock cannot follow the agent:", error));
  const tell = (news: (follower: Follower) => void) =>
    void ready.then((follower) => follower && !signal.aborted && news(follower));

  const known = new Set<string>();
  const reportMessages = () => {
    for (const message of outbox.getState().sending) {
      if (message.chatId !== chatId || known.has(message.id)) continue;
      known.add(message.id);
      tell((follower) => follower.messageSent());
    }
  };
  const reportStatus = (chat: Chat | undefined, before: Chat | undefined) => {
    if (isBusy(chat) === isBusy(before)) return;
    const wasQueued = Boolean(before?.queue.length);
    tell((follower) => (isBusy(chat) ? follower.turnStarted(wasQueued) : follower.turnEnded()));
  };
  reportMessages();
  reportStatus(server.getState().chats[chatId], undefined);
  const endings = [
    outbox.subscribe(reportMessages),
    server.subscribe((state, before) => reportStatus(state.chats[chatId], before.chats[chatId])),
    watchWork((work) => work.chat_id === chatId && tell((follower) => follower.show(work))),
  ];
  for (const end of endings) signal.addEventListener("abort", end);
}

function isBusy(chat: Chat | undefined): boolean {
  return chat !== undefined && chat.status !== "idle";
}
