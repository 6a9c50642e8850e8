// What a new chat begins with: its agent's defaults, and this browser's last choices.
import { inBrowser } from "../client/saved";
import type { Agent } from "../protocol/generated";
import type { EngineName } from "./engines";
import type { NewChatSettings } from "./outbox";

/** Without an agent, for Keeper or Scratch. */
export function settingsFor(agent?: Agent, engine?: EngineName): NewChatSettings {
  const own = agent?.published;
  const chosen = engine ?? own?.engine ?? inBrowser.get<EngineName>("engine") ?? "claude";
  const defaultModel = own?.engine === chosen ? own.model : null;
  return {
    agent_id: agent?.id ?? null,
    engine: chosen,
    model: inBrowser.get<string>(modelKey(agent?.id, chosen)) ?? defaultModel,
    effort: inBrowser.get("effort"),
    access: own?.access ?? inBrowser.get("access"),
    dont_ask: false,
  };
}

export function modelKey(agentId: string | null | undefined, engine: EngineName): string {
  return `model:${engine}:${agentId ?? "built-in"}`;
}
