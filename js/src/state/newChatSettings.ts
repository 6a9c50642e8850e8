// The initial settings of a new chat, from its agent's defaults and this browser's last choices.
import { browserStorage } from "../client/storage";
import type { Agent, ModelChoice, ServerOptions } from "../protocol/generated";
import type { EngineName } from "./engines";
import type { NewChatSettings } from "./outbox";
import { server } from "./server";

/** Omit `agent` for the built-in agents. A saved choice that is no longer allowed is replaced. */
export function settingsFor(agent?: Agent, wanted?: EngineName): NewChatSettings {
  const { options } = server.getState();
  const definition = agent?.published;
  const engine =
    allowed(options?.engines, wanted ?? definition?.engine ?? browserStorage.get("engine")) ??
    "claude";
  const agentModel =
    (definition?.engine ?? options?.engines[0]) === engine ? definition?.model : null;
  const model = browserStorage.get<string>(modelKey(agent?.id, engine)) ?? agentModel ?? null;
  return {
    agent_id: agent?.id ?? null,
    engine,
    model: model && allowed(options?.models[engine], model),
    effort: browserStorage.get("effort"),
    access: allowed(options?.access, definition?.access ?? browserStorage.get("access")),
    dont_ask: false,
  };
}

/** Returns `wanted` if it is allowed, and otherwise the first allowed value. No list allows all. */
function allowed<Value>(among: Value[] | undefined, wanted: Value | null): Value | null {
  if (!among) return wanted;
  if (wanted !== null && among.includes(wanted)) return wanted;
  return among[0] ?? null;
}

/** Returns the engine's models, limited to those that the operator allows. */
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
