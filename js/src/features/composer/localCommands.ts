// The slash commands that Paddock runs itself, because their effect must be recorded in the chat.
import { api } from "../../client/http";
import type { SlashCommand } from "../../protocol/generated";
import { clearContext, runCommand, withErrorNotice } from "../../state/commands";
import type { View } from "../../state/view";

export const LOCAL_COMMANDS: SlashCommand[] = [
  { name: "clear", description: "Make the agent forget the conversation", argument_hint: "" },
  {
    name: "compact",
    description: "Replace the context by a summary",
    argument_hint: "[what to keep]",
  },
];

/** Returns the command that `text` names, if any. The command resolves to null if it fails. */
export function localCommand(text: string): ((view: View) => Promise<unknown>) | null {
  if (text.trim() === "/clear") return clearContext;
  const instructions = text.match(/^\/compact(\s.*|)$/s)?.[1]?.trim();
  if (instructions === undefined) return null;
  const compact = (chatId: string) => api.compact(chatId, { instructions });
  return (view) => withErrorNotice(view, runCommand(view.getState().chatId, compact));
}
