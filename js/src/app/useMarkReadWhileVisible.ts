import { type RefObject, useEffect } from "react";
import { useChatId, useView } from "../state/hooks";
import { markVisible } from "../state/unread";

/** Marks the chat as read for as long as its conversation is visible on screen. */
export function useMarkReadWhileVisible(conversation: RefObject<HTMLElement | null>): void {
  const chatId = useChatId();
  const drawerOpen = useView((view) => view.drawerOpen);
  useEffect(() => {
    const element = conversation.current;
    if (!element) return;
    let isOnScreen = false;
    let markHidden: (() => void) | undefined;
    const update = () => {
      const isCovered = drawerOpen && getComputedStyle(element).visibility === "hidden";
      const isSeen = isOnScreen && !isCovered && !document.hidden;
      if (isSeen === Boolean(markHidden)) return;
      markHidden?.();
      markHidden = isSeen ? markVisible(chatId) : undefined;
    };
    const observer = new IntersectionObserver((entries) => {
      isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      update();
    });
    observer.observe(element);
    document.addEventListener("visibilitychange", update);
    return () => {
      observer.disconnect();
      document.removeEventListener("visibilitychange", update);
      markHidden?.();
    };
  }, [conversation, chatId, drawerOpen]);
}
