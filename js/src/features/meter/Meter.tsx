import type { Context } from "../../protocol/generated";
import { useChat } from "../../state/hooks";
import { counted, dollars, shortCount } from "../../ui/format";
import { fullness } from "../../ui/fullness";
import css from "./paddockMeter.module.css";

/** How full the context is, and what the chat has used in all. */
export function Meter() {
  const chat = useChat();
  const tokens = chat?.total_tokens ?? 0;
  const cost = chat?.cost_usd ?? 0;
  const priced = cost > 0 ? `: $${cost.toFixed(4)} at list prices` : ". The engine gives no prices";
  return (
    <span className={css.meter}>
      {chat?.context ? <ContextBar context={chat.context} /> : <span>context: —</span>}
      {tokens > 0 && (
        <span title={`${counted(tokens, "token")} in all${priced}`}>
          {shortCount(tokens)} tokens{cost > 0 && ` · ${dollars(cost)}`}
        </span>
      )}
    </span>
  );
}

function ContextBar({ context }: { context: Context }) {
  const { share, percent, exact, level } = fullness(context);
  return (
    // biome-ignore lint/a11y/useSemanticElements: browsers do not let <meter> take Lab's colours
    <span
      className={css.context}
      role="meter"
      aria-label="Context"
      aria-valuenow={Math.round(share * 100)}
      aria-valuetext={exact}
      title={exact}
      data-level={level}
    >
      <span className={css.bar}>
        <span style={{ width: `${share * 100}%` }} />
      </span>
      {percent} of {shortCount(context.window)}
    </span>
  );
}
