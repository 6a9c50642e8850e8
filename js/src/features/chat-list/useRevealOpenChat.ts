import { type RefObject, useEffect, useRef } from "react";
import { useChatId } from "../../state/hooks";
import { server } from "../../state/server";
import { fold } from "./folds";
import { ROW_PX } from "./Item";
import { containerKeysOf, type Row } from "./rows";

/** When a chat is opened, unfolds the rows that hide it and scrolls its row into view once. */
export function useRevealOpenChat(tree: RefObject<HTMLElement | null>, rows: Row[]): void {
  const chatId = useChatId();
  // The chat that was open before the list appeared must not override the saved folding.
  const unfolded = useRef(chatId);
  const revealed = useRef("");
  useEffect(() => {
    const { chats } = server.getState();
    const chat = chats[chatId];
    const box = tree.current?.parentElement;
    if (!chat || !box || revealed.current === chatId) return;
    const top = rows.findIndex((row) => row.key === chatId) * ROW_PX;
    if (top < 0 && unfolded.current !== chatId) {
      unfolded.current = chatId;
      for (const key of containerKeysOf(chat, chats)) fold(key, false);
      return;
    }
    revealed.current = chatId;
    const isInView = top + ROW_PX > box.scrollTop && top < box.scrollTop + box.clientHeight;
    if (top >= 0 && !isInView) box.scrollTop = top - box.clientHeight / 2;
  }, [tree, chatId, rows]);
}
