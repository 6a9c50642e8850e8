import { type RefObject, useEffect } from "react";
import { lookAt } from "../state/attention";
import { useChatId, useView } from "../state/hooks";

/** Counts the chat as read for as long as the element that shows it can be seen. */
export function useLooking(conversation: RefObject<HTMLElement | null>): void {
  const chatId = useChatId();
  const drawerOpen = useView((view) => view.drawerOpen);
  useEffect(() => {
    const element = conversation.current;
    if (!element) return;
    let isOnScreen = false;
    let lookAway: (() => void) | undefined;
    const update = () => {
      const isCovered = drawerOpen && getComputedStyle(element).visibility === "hidden";
      const isSeen = isOnScreen && !isCovered && !document.hidden;
      if (isSeen === Boolean(lookAway)) return;
      lookAway?.();
      lookAway = isSeen ? lookAt(chatId) : undefined;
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
      lookAway?.();
    };
  }, [conversation, chatId, drawerOpen]);
}
