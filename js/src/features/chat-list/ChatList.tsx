import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { useServer, useServerTime } from "../../state/hooks";
import { TextField } from "../../ui/Card";
import { useFolds } from "./folds";
import css from "./paddockList.module.css";
import { rowsOf } from "./rows";
import { SearchResults } from "./SearchResults";
import { Tree, type Viewport } from "./Tree";

const MAX_FILTER_CHARACTERS = 300;

export function ChatList() {
  const scroller = useRef<HTMLDivElement>(null);
  const [filter, setFilter] = useState("");
  const [viewport, setViewport] = useState<Viewport>({ top: 0, height: 0 });

  const measure = () => {
    const box = scroller.current;
    if (box) setViewport({ top: box.scrollTop, height: box.clientHeight });
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: `measure` reads only the ref
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  return (
    <nav className={css.list} aria-label="Chats">
      <div className={css.search}>
        <TextField
          type="search"
          aria-label="Search"
          placeholder="Search"
          maxLength={MAX_FILTER_CHARACTERS}
          value={filter}
          onChange={(event) => {
            setFilter(event.target.value);
            scroller.current?.scrollTo({ top: 0 });
            measure();
          }}
          onKeyDown={(event) => {
            // Escape clears a non-empty search box without also closing the drawer.
            if (event.key === "Escape" && filter) event.stopPropagation();
            if (event.key !== "ArrowDown") return;
            event.preventDefault();
            scroller.current?.querySelector<HTMLElement>("[tabindex='0'], button")?.focus();
          }}
        />
      </div>
      <div ref={scroller} className={css.scroller} onScroll={measure}>
        {viewport.height > 0 && <Matches filter={filter.trim()} viewport={viewport} />}
      </div>
    </nav>
  );
}

function Matches({ filter, viewport }: { filter: string; viewport: Viewport }) {
  const chats = useServer((state) => state.chats);
  const projects = useServer((state) => state.projects);
  const isLoaded = useServer((state) => state.options !== null);
  const folds = useFolds();
  const now = useServerTime(30_000);
  const today = new Date(now).setHours(0, 0, 0, 0);
  const rows = useMemo(
    () => rowsOf({ chats: Object.values(chats), projects, filter, folds, today }),
    [chats, projects, filter, folds, today],
  );
  if (!isLoaded) return <p className={css.note}>Loading your chats…</p>;
  return (
    <>
      {rows.length > 0 ? (
        <Tree rows={rows} viewport={viewport} canFold={!filter} now={now} />
      ) : (
        <p className={css.note}>
          {filter ? "No title matches." : "No chats yet. Your first message starts one."}
        </p>
      )}
      {filter && <SearchResults words={filter} />}
    </>
  );
}
