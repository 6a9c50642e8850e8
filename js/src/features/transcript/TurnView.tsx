import { memo, useState } from "react";
import { warnUnknown } from "../../protocol/unknown";
import type { Item, Turn } from "../../state/transcript";
import { Card, Detail, Verbatim } from "../../ui/Card";
import { Bubble } from "./Bubble";
import { ClosedRequestCard } from "./ClosedRequestCard";
import { Ending } from "./Ending";
import { MarkerLine } from "./MarkerLine";
import { Message } from "./Message";
import { Plots } from "./Plots";
import css from "./paddockThread.module.css";
import { Reply } from "./Reply";
import { ServiceNotices } from "./ServiceNotices";
import { TurnChanges } from "./TurnChanges";
import { TurnFooter } from "./TurnFooter";
import { WorkBox } from "./WorkBox";

export function TurnView({ turn, isLatest }: { turn: Turn; isLatest: boolean }) {
  if (turn.origin === "compaction") return <Compaction turn={turn} />;
  const { message, items, retry, ending } = turn;
  const last = items.at(-1);
  const showsProgress = last?.kind === "prose" || last?.kind === "work";
  return (
    <article className={css.turn}>
      {message ? (
        <Message
          id={message.message_id}
          at={message.at}
          context={turn.firstContext}
          userMessage={message}
        >
          {message.sender ? (
            <details className={css.triggered}>
              <summary>Triggered · {message.sender}</summary>
              <Verbatim label="Prompt">{message.text}</Verbatim>
            </details>
          ) : (
            <Bubble text={message.text} files={message.attachments} focus={message.focus} />
          )}
        </Message>
      ) : (
        <div className={css.marker}>The agent continued by itself</div>
      )}
      {turn.unprotected && (
        <Card>
          <strong>Nothing can be rewound here, so edits ask first.</strong>
          <Detail>{turn.unprotected}</Detail>
        </Card>
      )}
      {items.map((item) => (
        <ItemView
          key={item.id}
          item={item}
          live={!ending && item === last}
          isLast={isLatest && item === last}
        />
      ))}
      <ServiceNotices turn={turn} />
      {!ending && !retry && !showsProgress && (
        <span className={css.cursor} role="img" aria-label="Answering" />
      )}
      <TurnChanges turn={turn} />
      {ending && <TurnFooter turn={turn} ending={ending} isLatest={isLatest} />}
    </article>
  );
}

/** If there was nothing to compact, that is shown only to a user who watched the compaction. */
function Compaction({ turn }: { turn: Turn }) {
  const { items, ending } = turn;
  const [wasWatched] = useState(!ending);
  const marker = items.find(
    (item) =>
      item.kind === "marker" && item.event.type === "marker" && item.event.kind === "compacted",
  );
  if (marker?.kind === "marker") return <MarkerLine marker={marker} />;
  if (ending?.outcome === "completed") {
    return wasWatched && <div className={css.marker}>Nothing to compact</div>;
  }
  return (
    <article className={css.turn}>
      <div className={css.marker}>{ending ? "Not compacted" : "Compacting the context…"}</div>
      <ServiceNotices turn={turn} />
      {ending && <Ending ending={ending} costUsd={turn.costUsd} isLatest={false} />}
    </article>
  );
}

const ItemView = memo(({ item, live, isLast }: { item: Item; live: boolean; isLast: boolean }) => {
  switch (item.kind) {
    case "prose":
      return (
        <Message id={item.id} at={item.at} context={item.context} live={live} isLast={isLast}>
          <Reply prose={item} live={live} />
        </Message>
      );
    case "work":
      return (
        <>
          <WorkBox work={item} />
          <Plots steps={item.steps} />
        </>
      );
    case "steering": {
      const { message } = item;
      return (
        <Message id={item.id} at={message.at} context={null} userMessage={message}>
          <Bubble text={message.text} files={message.attachments} focus={message.focus} />
        </Message>
      );
    }
    case "marker":
      return <MarkerLine marker={item} />;
    case "request":
      return <ClosedRequestCard request={item} />;
    default:
      warnUnknown(item);
  }
});
