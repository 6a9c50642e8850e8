import { type RefObject, useEffect } from "react";
import { flushSync } from "react-dom";
import { api } from "../../client/http";
import { withErrorNotice } from "../../state/commands";
import { useChatId, usePanel, useTranscript, useView } from "../../state/hooks";
import { addPage, gapContaining } from "../../state/pages";

const ROOM_ABOVE_PX = 48;

/** Scrolls to the view's target message. `leave` stops the transcript from following its end. */
export function useScrollToTarget(
  scroller: RefObject<HTMLElement | null>,
  leave: () => void,
): void {
  const { view } = usePanel();
  const chatId = useChatId();
  const target = useView((state) => state.target);
  const isLoaded = useTranscript((transcript) => transcript.seq > 0);

  useEffect(() => {
    if (!target || !isLoaded) return;
    const reveal = async () => {
      const gap = gapContaining(chatId, target.seq);
      const page = await (gap && api.pageAt(chatId, target.seq, gap.through));
      const box = scroller.current;
      if (view.getState().target !== target || !box) return;
      flushSync(() => {
        if (page) addPage(chatId, page);
        view.setState({ target: null });
      });
      const message = box.querySelector<HTMLElement>(`[data-id="${CSS.escape(target.messageId)}"]`);
      if (!message) throw new Error("That message is no longer in this chat.");
      leave();
      const distance = message.getBoundingClientRect().top - box.getBoundingClientRect().top;
      box.scrollTop += distance - ROOM_ABOVE_PX;
      message.focus({ preventScroll: true });
    };
    void withErrorNotice(view, reveal());
  }, [view, chatId, target, isLoaded, scroller, leave]);
}
