import { useEffect, useState } from "react";
import { api } from "../../client/http";
import type { SearchHit, SearchHits } from "../../protocol/generated";
import { usePanel, useServer } from "../../state/hooks";
import { openChat } from "../../state/view";
import css from "./paddockList.module.css";

const PAUSE_MS = 150;
const MOST_HITS = 50;

/** The messages, in any chat, that hold the words. */
export function Hits({ words }: { words: string }) {
  const [found, setFound] = useState<SearchHits | Error | null>(null);
  useEffect(() => {
    let isCurrent = true;
    const show = (outcome: SearchHits | Error) => isCurrent && setFound(outcome);
    const timer = setTimeout(() => api.search(words, MOST_HITS).then(show, show), PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      setFound(null);
    };
  }, [words]);

  return (
    <section className={css.hits} aria-label="In the text">
      <h3>In the text</h3>
      {found instanceof Error || !found ? (
        <p className={css.note}>{found?.message ?? "Searching…"}</p>
      ) : (
        <>
          {found.hits.map((hit) => (
            <Hit key={`${hit.chat_id}/${hit.message_id}`} hit={hit} />
          ))}
          {found.has_more && <p className={css.note}>There are more. Add a word to narrow them.</p>}
          {found.hits.length === 0 && <p className={css.note}>Nothing found. Try fewer words.</p>}
        </>
      )}
    </section>
  );
}

function Hit({ hit }: { hit: SearchHit }) {
  const { view } = usePanel();
  const title = useServer((state) => state.chats[hit.chat_id]?.title);
  if (title === undefined) return null;
  const open = () => {
    openChat(view, hit.chat_id, "listed");
    view.setState({ target: { messageId: hit.message_id, seq: hit.seq } });
  };
  return (
    <button type="button" className={css.hit} onClick={open}>
      <span className={css.title}>{title}</span>
      <span className={css.excerpt}>
        {hit.before}
        <mark>{hit.match}</mark>
        {hit.after}
      </span>
    </button>
  );
}
