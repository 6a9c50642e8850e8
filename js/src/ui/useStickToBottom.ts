import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_BOTTOM_PX = 16;

/** Keeps a scroller at its bottom as its content grows, until the reader scrolls up. */
export function useStickToBottom(enabled = true) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const pinned = useRef(true);
  const [following, setFollowing] = useState(true);

  const follow = useCallback(() => {
    pinned.current = true;
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  const leave = useCallback(() => {
    pinned.current = false;
    setFollowing(false);
  }, []);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!enabled || !box || !content.current) return;
    let lastTop = box.scrollTop;
    // Growing content also moves the bottom away, so only scrolling up stops the following.
    const onScroll = () => {
      if (box.clientHeight === 0) return;
      const atBottom = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_BOTTOM_PX;
      pinned.current = atBottom || (pinned.current && box.scrollTop >= lastTop);
      lastTop = box.scrollTop;
      setFollowing(pinned.current);
    };
    const observer = new ResizeObserver(() => {
      if (!pinned.current) return;
      box.scrollTop = box.scrollHeight;
      lastTop = box.scrollTop;
    });
    observer.observe(box);
    observer.observe(content.current);
    box.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, [enabled]);

  return { scroller, content, following, follow, leave };
}
