import type { Context } from "../../protocol/generated";
import { useChat, useTranscript } from "../../state/hooks";
import { contextUsage } from "../../ui/contextUsage";
import { counted, dollars, shortCount } from "../../ui/format";
import css from "./paddockMeter.module.css";

/** How full the context is, and what the chat has used in all. */
export function Meter() {
  const chat = useChat();
  const tokens = chat?.total_tokens ?? 0;
  const cost = chat?.cost_usd ?? 0;
  const priced = cost > 0 ? `: $${cost.toFixed(4)} at list prices` : ". No price is known";
  return (
    <span className={css.meter}>
      {chat?.context ? <ContextBar context={chat.context} /> : <ContextWithoutWindow />}
      {tokens > 0 && (
        <span title={`${counted(tokens, "token")} in all${priced}`}>
          {shortCount(tokens)} tokens{cost > 0 && ` · ${dollars(cost)}`}
        </span>
      )}
    </span>
  );
}

/** Claude Code reports a model's window only after that model's first reply. */
function ContextWithoutWindow() {
  const tokens = useTranscript(({ entries, openTurns }) => {
    const turn = entries[openTurns.at(-1) ?? -1];
    const measured = turn?.kind === "turn" ? turn.lastContext : null;
    return measured?.window === null ? measured.tokens : null;
  });
  return <span>context: {tokens === null ? "—" : shortCount(tokens)}</span>;
}

function ContextBar({ context }: { context: Context }) {
  const { share, percent, exact, level } = contextUsage(context);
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
