import type { Context } from "../protocol/generated";
import { counted } from "./format";

const AMBER_THRESHOLD = 0.8;
const RED_THRESHOLD = 0.95;

/** Describes how full a context window is, in the forms that the meters and tooltips show. */
export function contextUsage({ tokens, window }: Context) {
  const share = tokens / window;
  return {
    share: Math.min(share, 1),
    percent: `${Math.round(share * 100) || "<1"}%`,
    exact: `Context: ${tokens.toLocaleString("en")} of ${counted(window, "token")}`,
    level: levelOf(share),
  };
}

function levelOf(share: number): "red" | "amber" | "calm" {
  if (share > RED_THRESHOLD) return "red";
  return share > AMBER_THRESHOLD ? "amber" : "calm";
}
