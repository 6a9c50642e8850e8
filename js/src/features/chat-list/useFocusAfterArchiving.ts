import { useEffect, useRef } from "react";
import type { Chat } from "../../protocol/generated";
import type { Row } from "./rows";

/**
 * Returns the function to call before archiving or unarchiving a chat. Once its row has moved
 * away, the focus goes to the row that took its place.
 */
export function useFocusAfterArchiving(
  rows: Row[],
  focus: (row: Row | undefined) => void,
): (chat: Chat) => void {
  const leaving = useRef<{ chat: Chat; index: number } | null>(null);
  useEffect(() => {
    if (!leaving.current) return;
    const { chat, index } = leaving.current;
    const row = rows.find(({ key }) => key === chat.id);
    if (row?.kind === "chat" && row.chat.archived === chat.archived) return;
    leaving.current = null;
    const isOther = (other: Row) => other.kind !== "period" && other.key !== chat.id;
    const neighbour = rows.slice(index).find(isOther) ?? rows.findLast(isOther);
    // `focus` renders at once, which React does not allow inside an effect.
    queueMicrotask(() => focus(neighbour));
  });
  return (chat) => {
    leaving.current = { chat, index: rows.findIndex(({ key }) => key === chat.id) };
  };
}
