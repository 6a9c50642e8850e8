import type { RestoreOffer, VariableLeftOut } from "../../../protocol/generated";
import { counted, formatDateTime } from "../../../ui/format";

const MAX_NAMED = 5;

export function offerWords({ at, variables, replaces }: RestoreOffer): string {
  const saved = `Paddock saved ${counted(variables.length, "variable")} from this notebook's earlier kernel on ${formatDateTime(at)}.`;
  if (replaces.length === 0) return `${saved} Restoring runs no cell.`;
  return `${saved} Restoring replaces the present ${firstOf(replaces)}.`;
}

export function restoredWords(variables: string[]): string {
  return `Restored ${counted(variables.length, "variable")}.`;
}

export function leftOutWords(leftOut: VariableLeftOut[]): string {
  const described = leftOut.map(({ name, reason }) => `${name} (${reason})`);
  return leftOut.length > 0 ? `Not restored: ${described.join("; ")}.` : "";
}

function firstOf(names: string[]): string {
  const named = names.slice(0, MAX_NAMED).join(", ");
  return names.length > MAX_NAMED ? `${named} and ${names.length - MAX_NAMED} more` : named;
}
