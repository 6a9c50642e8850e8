import type { Context } from "../../protocol/generated";
import { contextUsage } from "../../ui/contextUsage";
import css from "./paddockList.module.css";

const MIN_SHARE_DRAWN = 0.04;

export function Ring({ context }: { context: Context | null }) {
  const full = context && contextUsage(context);
  const share = full ? Math.max(full.share, MIN_SHARE_DRAWN) : 0;
  return (
    <svg className={css.ring} viewBox="0 0 14 14" role="img" data-level={full?.level}>
      <title>{full ? `${full.exact} (${full.percent})` : "Context: —"}</title>
      <circle cx={7} cy={7} r={5} />
      <circle cx={7} cy={7} r={5} pathLength={1} strokeDasharray={`${share} 1`} />
    </svg>
  );
}
