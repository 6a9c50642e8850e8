// The slash commands that Paddock carries out itself, because it must know of their effect.
import { api } from "../../client/http";
import type { SlashCommand } from "../../protocol/generated";
import type { Command } from "../../state/commands";

export const OWN_COMMANDS: SlashCommand[] = [
  { name: "clear", description: "Make the agent forget the conversation", argument_hint: "" },
  {
    name: "compact",
    description: "Replace the context by a summary",
    argument_hint: "[what to keep]",
  },
];

export function ownCommand(text: string): Command | null {
  if (text.trim() === "/clear") return api.clear;
  const instructions = text.match(/^\/compact(\s.*|)$/s)?.[1]?.trim();
  return instructions === undefined ? null : (chatId) => api.compact(chatId, { instructions });
}
