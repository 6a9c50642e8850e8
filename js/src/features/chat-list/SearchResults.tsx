import { useQuery } from "@tanstack/react-query";
import { api } from "../../client/http";
import { debounce } from "../../client/queries";
import type { SearchHit } from "../../protocol/generated";
import { usePanel, useServer } from "../../state/hooks";
import { openChat } from "../../state/view";
import css from "./paddockList.module.css";

const PAUSE_MS = 150;
const MAX_HITS = 50;

/** Lists the messages, from any chat, that contain the search words. */
export function SearchResults({ words }: { words: string }) {
  const { data: found, error } = useQuery({
    queryKey: ["search", words],
    queryFn: async ({ signal }) => {
      await debounce(PAUSE_MS, signal);
      return api.search(words, MAX_HITS);
    },
  });

  return (
    <section className={css.hits} aria-label="In the text">
      <h3>In the text</h3>
      {!found ? (
        <p className={css.note}>{error?.message ?? "Searching…"}</p>
      ) : (
        <>
          {found.hits.map((hit) => (
            <SearchResult key={`${hit.chat_id}/${hit.message_id}`} hit={hit} />
          ))}
          {found.has_more && <p className={css.note}>There are more. Add a word to narrow them.</p>}
          {found.hits.length === 0 && <p className={css.note}>Nothing found. Try fewer words.</p>}
        </>
      )}
    </section>
  );
}

function SearchResult({ hit }: { hit: SearchHit }) {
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
