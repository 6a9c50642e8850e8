import type { Spent } from "../../protocol/generated";
import { counted } from "../../ui/format";

const SMALLEST_DOLLARS = 0.0001;

/** One request often costs less than a cent, so small amounts keep four decimals. */
export function describeCost({ tokens, cost_usd }: Spent): string {
  const used = counted(tokens, "token");
  if (cost_usd === 0) return used;
  if (cost_usd < SMALLEST_DOLLARS) return `${used}, <$${SMALLEST_DOLLARS}`;
  return `${used}, $${cost_usd.toFixed(cost_usd < 0.1 ? 4 : 2)}`;
}
