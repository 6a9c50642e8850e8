import { memo } from "react";
import { Markdown } from "../../content/Markdown";
import { passOver } from "../../protocol/unknown";
import type { Item, Turn } from "../../state/transcript";
import { Detail } from "../../ui/Card";
import { ClosedRequestCard } from "./ClosedRequestCard";
import { Ending } from "./Ending";
import { MarkerLine } from "./MarkerLine";
import css from "./paddockThread.module.css";
import { WorkBox } from "./WorkBox";

export function TurnView({ turn, isLatest }: { turn: Turn; isLatest: boolean }) {
  const { message, items, retry, ending } = turn;
  const last = items.at(-1);
  const showsLife = last?.kind === "prose" || last?.kind === "work";
  return (
    <article className={css.turn}>
      {message ? (
        <Bubble text={message.text} />
      ) : (
        <div className={css.marker}>The agent continued by itself</div>
      )}
      {items.map((item) => (
        <ItemView key={item.id} item={item} live={!ending && item === last} />
      ))}
      {retry && (
        <Detail>
          {retry.cause}. Retrying, attempt {retry.attempt} of {retry.max_attempts}…
        </Detail>
      )}
      {!ending && !retry && !showsLife && (
        <span className={css.cursor} role="img" aria-label="Answering" />
      )}
      {ending && <Ending ending={ending} costUsd={turn.costUsd} isLatest={isLatest} />}
    </article>
  );
}

export function Bubble({ text }: { text: string }) {
  return <div className={css.bubble}>{text}</div>;
}

const ItemView = memo(({ item, live }: { item: Item; live: boolean }) => {
  switch (item.kind) {
    case "prose":
      return <Markdown text={item.text} live={live} />;
    case "work":
      return <WorkBox work={item} />;
    case "marker":
      return <MarkerLine marker={item} />;
    case "request":
      return <ClosedRequestCard request={item} />;
    default:
      passOver(item);
  }
});
