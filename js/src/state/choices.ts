// What a new chat begins with: its agent's defaults, and this browser's last choices.
import { inBrowser } from "../client/saved";
import type { Agent, ModelChoice, ServerOptions } from "../protocol/generated";
import type { EngineName } from "./engines";
import type { NewChatSettings } from "./outbox";
import { server } from "./server";

/** Without an agent, for Keeper or Scratch. A choice that is now locked is dropped. */
export function settingsFor(agent?: Agent, wanted?: EngineName): NewChatSettings {
  const { options } = server.getState();
  const own = agent?.published;
  const engine =
    allowed(options?.engines, wanted ?? own?.engine ?? inBrowser.get("engine")) ?? "claude";
  const ownModel = (own?.engine ?? options?.engines[0]) === engine ? own?.model : null;
  const model = inBrowser.get<string>(modelKey(agent?.id, engine)) ?? ownModel ?? null;
  return {
    agent_id: agent?.id ?? null,
    engine,
    model: model && allowed(options?.models[engine], model),
    effort: inBrowser.get("effort"),
    access: allowed(options?.access, own?.access ?? inBrowser.get("access")),
    dont_ask: false,
  };
}

/** The first that is allowed is the default. */
function allowed<Value>(among: Value[] | undefined, wanted: Value | null): Value | null {
  return !among || (wanted !== null && among.includes(wanted)) ? wanted : (among[0] ?? null);
}

/** The engine's models, as far as the operator allows them. */
export function offeredModels(
  engine: EngineName,
  listed: ModelChoice[],
  options: ServerOptions | null,
): ModelChoice[] {
  const named = (id: string) =>
    listed.find((model) => model.id === id) ?? { id, name: id, tier: null, description: "" };
  const locked = options?.models[engine];
  if (locked) return locked.map(named);
  const preset = options?.default_models[engine];
  return preset
    ? [named(preset), ...listed.filter(({ id }) => ![preset, "default"].includes(id))]
    : listed;
}

export function modelKey(agentId: string | null | undefined, engine: EngineName): string {
  return `model:${engine}:${agentId ?? "built-in"}`;
}
