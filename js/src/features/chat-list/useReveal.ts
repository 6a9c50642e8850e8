import { type RefObject, useEffect, useRef } from "react";
import { useChatId } from "../../state/hooks";
import { server } from "../../state/server";
import { fold } from "./folds";
import { ROW_PX } from "./Item";
import { holdersOf, type Row } from "./rows";

/** Brings a chat's row into view once when it is opened, unfolding whatever hides it. */
export function useReveal(tree: RefObject<HTMLElement | null>, rows: Row[]): void {
  const chatId = useChatId();
  // What was open before the list appeared does not undo the folding that was remembered.
  const unfolded = useRef(chatId);
  const revealed = useRef("");
  useEffect(() => {
    const { chats } = server.getState();
    const [chat, box] = [chats[chatId], tree.current?.parentElement];
    if (!chat || !box || revealed.current === chatId) return;
    const top = rows.findIndex((row) => row.key === chatId) * ROW_PX;
    if (top < 0 && unfolded.current !== chatId) {
      unfolded.current = chatId;
      for (const key of holdersOf(chat, chats)) fold(key, false);
      return;
    }
    revealed.current = chatId;
    const isInView = top + ROW_PX > box.scrollTop && top < box.scrollTop + box.clientHeight;
    if (top >= 0 && !isInView) box.scrollTop = top - box.clientHeight / 2;
  }, [tree, chatId, rows]);
}
