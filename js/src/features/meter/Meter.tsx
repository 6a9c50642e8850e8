import type { Context } from "../../protocol/generated";
import { useChat } from "../../state/hooks";
import { counted, dollars, shortCount } from "../../ui/format";
import css from "./paddockMeter.module.css";

const AMBER_PAST = 0.8;
const RED_PAST = 0.95;

/** How full the context is, and what the chat has used in all. */
export function Meter() {
  const chat = useChat();
  const tokens = chat?.total_tokens ?? 0;
  const cost = chat?.cost_usd ?? 0;
  return (
    <span className={css.meter}>
      {chat?.context ? <ContextBar context={chat.context} /> : <span>context: —</span>}
      {tokens > 0 && (
        <span title={`${counted(tokens, "token")} in all: $${cost.toFixed(4)} at list prices`}>
          {shortCount(tokens)} tokens · {dollars(cost)}
        </span>
      )}
    </span>
  );
}

function ContextBar({ context: { tokens, window } }: { context: Context }) {
  const share = tokens / window;
  const percent = Math.round(share * 100);
  const exact = `Context: ${tokens.toLocaleString("en")} of ${counted(window, "token")}`;
  const level = share > RED_PAST ? "red" : share > AMBER_PAST ? "amber" : "calm";
  return (
    // biome-ignore lint/a11y/useSemanticElements: browsers do not let <meter> take Lab's colours
    <span
      className={css.context}
      role="meter"
      aria-label="Context"
      aria-valuenow={Math.min(percent, 100)}
      aria-valuetext={exact}
      title={exact}
      data-level={level}
    >
      <span className={css.bar}>
        <span style={{ width: `${Math.min(share, 1) * 100}%` }} />
      </span>
      {percent === 0 ? "<1" : percent}% of {shortCount(window)}
    </span>
  );
}
