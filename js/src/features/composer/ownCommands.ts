// The slash commands that Paddock carries out itself, because it must know of their effect.
import { api } from "../../client/http";
import type { SlashCommand } from "../../protocol/generated";
import { clearContext, reporting, run } from "../../state/commands";
import type { View } from "../../state/view";

export const OWN_COMMANDS: SlashCommand[] = [
  { name: "clear", description: "Make the agent forget the conversation", argument_hint: "" },
  {
    name: "compact",
    description: "Replace the context by a summary",
    argument_hint: "[what to keep]",
  },
];

/** The command gives null if it failed. */
export function ownCommand(text: string): ((view: View) => Promise<unknown>) | null {
  if (text.trim() === "/clear") return clearContext;
  const instructions = text.match(/^\/compact(\s.*|)$/s)?.[1]?.trim();
  if (instructions === undefined) return null;
  const compact = (chatId: string) => api.compact(chatId, { instructions });
  return (view) => reporting(view, run(view.getState().chatId, compact));
}
