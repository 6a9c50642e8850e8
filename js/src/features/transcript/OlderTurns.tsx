import { memo, type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { api } from "../../client/http";
import type { Page } from "../../protocol/generated";
import { OlderPage, useChatId, useServer, useTranscript } from "../../state/hooks";
import { addPage, type Gap, withGaps } from "../../state/pages";
import type { Transcript } from "../../state/transcript";
import { Button } from "../../ui/Button";
import { Entries } from "./Entries";
import css from "./paddockThread.module.css";

type Scroller = RefObject<HTMLElement | null>;

const LOAD_AHEAD = "100% 0px";

/** Shows the turns before the latest page. Missing pages load as the reader scrolls near them. */
export const OlderTurns = memo(({ scroller }: { scroller: Scroller }) => {
  const chatId = useChatId();
  const pages = useServer((state) => state.pages[chatId]) ?? [];
  const latestAfter = useTranscript((transcript) => transcript.after);
  return withGaps(pages, latestAfter).map((part) =>
    "through" in part ? (
      <MissingPage key={`${part.after}-${part.through}`} {...part} scroller={scroller} />
    ) : (
      <LoadedPage key={part.after} page={part} />
    ),
  );
});

const LoadedPage = memo(({ page }: { page: Transcript }) => (
  <OlderPage value={page}>
    <Entries />
  </OlderPage>
));

function MissingPage({ after, through, scroller }: Gap & { scroller: Scroller }) {
  const chatId = useChatId();
  const line = useRef<HTMLDivElement>(null);
  const [error, setError] = useState<Error | null>(null);

  useEffect(() => {
    const root = scroller.current;
    if (!root || !line.current || error) return;
    let isCurrent = true;
    const load = (entries: IntersectionObserverEntry[]) => {
      const near = entries.find((entry) => entry.isIntersecting);
      if (!near) return;
      observer.disconnect();
      const { top, height } = root.getBoundingClientRect();
      const isAbove = near.boundingClientRect.top < top + height / 2;
      const loading = isAbove
        ? api.pageBefore(chatId, after, through)
        : api.pageAt(chatId, after + 1, through);
      loading.then((page) => {
        if (isCurrent) addInPlace(chatId, page, root, isAbove);
      }, setError);
    };
    const observer = new IntersectionObserver(load, { root, rootMargin: LOAD_AHEAD });
    observer.observe(line.current);
    return () => {
      isCurrent = false;
      observer.disconnect();
    };
  }, [chatId, after, through, scroller, error]);

  return (
    <div ref={line} className={css.gap}>
      {error ? error.message : "Loading more of the chat…"}
      {error && <Button onClick={() => setError(null)}>Load again</Button>}
    </div>
  );
}

/**
 * Adds a page without moving what the reader sees. Browsers do not anchor the scroll position at
 * the very top, and Safari never does.
 */
function addInPlace(chatId: string, page: Page, scroller: HTMLElement, isAbove: boolean): void {
  const { top, bottom } = scroller.getBoundingClientRect();
  const inView = [...scroller.querySelectorAll("article")].filter((turn) => {
    const box = turn.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  });
  const anchor = inView.at(isAbove ? -1 : 0);
  const place = () => anchor?.getBoundingClientRect().top ?? 0;
  const before = place();
  flushSync(() => addPage(chatId, page));
  const moved = place() - before;
  if (moved) scroller.scrollTop += moved;
}
