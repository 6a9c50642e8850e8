// The server's agents, fetched when they are to be shown, and again while one is being built.
import { createStore } from "zustand";
import { agentsApi } from "../client/http";
import type { Agent } from "../protocol/generated";

const BUILD_POLL_MS = 500;

export const agents = createStore<{ all: Agent[] | null }>(() => ({ all: null }));

let poll = 0;
let requests = 0;

export async function loadAgents(): Promise<void> {
  const request = ++requests;
  const { agents: all } = await agentsApi.list();
  if (request !== requests) return;
  agents.setState({ all });
  clearTimeout(poll);
  if (all.some((agent) => agent.is_building)) {
    poll = window.setTimeout(() => loadAgents().catch(console.warn), BUILD_POLL_MS);
  }
}

export function agentWith(id: string | null | undefined): Agent | undefined {
  return agents.getState().all?.find((agent) => agent.id === id);
}
