import type { Context } from "../protocol/generated";
import { counted } from "./format";

const AMBER_PAST = 0.8;
const RED_PAST = 0.95;

/** How full a context is, for each place that shows it. */
export function fullness({ tokens, window }: Context) {
  const share = tokens / window;
  return {
    share: Math.min(share, 1),
    percent: `${Math.round(share * 100) || "<1"}%`,
    exact: `Context: ${tokens.toLocaleString("en")} of ${counted(window, "token")}`,
    level: share > RED_PAST ? "red" : share > AMBER_PAST ? "amber" : "calm",
  };
}
