// Whether each engine is ready, and what it offers.
import { createStore } from "zustand";
import { api, messageOf } from "../client/http";
import type { Chat, EngineStatus } from "../protocol/generated";

export type EngineName = Chat["engine"];

export const ENGINE_NAMES: Record<EngineName, string> = { claude: "Claude Code", codex: "Codex" };

export const engines = createStore<Partial<Record<EngineName, EngineStatus>>>(() => ({}));

const requests = new Map<EngineName, Promise<EngineStatus | null>>();

/** Asks the server unless the engine is known to be ready. Null if the server cannot say. */
export function checkEngine(name: EngineName): Promise<EngineStatus | null> {
  const known = engines.getState()[name];
  if (known && !known.problem) return Promise.resolve(known);
  const request = requests.get(name) ?? ask(name).finally(() => requests.delete(name));
  requests.set(name, request);
  return request;
}

/** The server may have been restarted with a key. */
export function recheckEngines(): void {
  for (const name of Object.keys(engines.getState())) void checkEngine(name as EngineName);
}

async function ask(name: EngineName): Promise<EngineStatus | null> {
  try {
    const status = await api.engine(name);
    engines.setState({ [name]: status });
    return status;
  } catch (error) {
    console.warn("Paddock could not check the engine:", messageOf(error));
    return null;
  }
}
