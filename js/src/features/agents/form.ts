// An agent as the editor holds it, and as the server does.
import type { AgentDefinition, Connection } from "../../protocol/generated";
import { server } from "../../state/server";

export interface ConnectionForm {
  name: string;
  kind: "command" | "url";
  target: string;
  /** One to a line. */
  args: string;
  secrets: Array<[name: string, value: string]>;
}

export type AgentForm = Required<Omit<AgentDefinition, "connections">> & {
  connections: ConnectionForm[];
};

export const NO_CONNECTION: ConnectionForm = {
  name: "",
  kind: "command",
  target: "",
  args: "",
  secrets: [],
};

export function formOf(agent?: AgentDefinition): AgentForm {
  const { options } = server.getState();
  return {
    name: "",
    instructions: "",
    engine: options?.engines[0] ?? null,
    model: null,
    access: options?.access[0] ?? null,
    tools: ["files", "commands", "notebooks", "web", "chats"],
    ...agent,
    connections: (agent?.connections ?? []).map(({ name, command, url, args, secrets }) => ({
      name,
      kind: url ? "url" : "command",
      target: url || command || "",
      args: (args ?? []).join("\n"),
      secrets: Object.entries(secrets ?? {}),
    })),
  };
}

export function definitionOf(form: AgentForm): AgentDefinition {
  return { ...form, connections: form.connections.map(connectionOf) };
}

function connectionOf({ name, kind, target, args, secrets }: ConnectionForm): Connection {
  const named = secrets.map((pair) => pair.map((part) => part.trim())).filter(([key]) => key);
  return {
    name: name.trim(),
    [kind]: target.trim(),
    args: kind === "command" ? args.split("\n").filter((line) => line.trim()) : [],
    secrets: Object.fromEntries(named),
  };
}

/** For the browser's storage. */
export function withoutSecrets(form: AgentForm): AgentForm {
  const blanked = (one: ConnectionForm): ConnectionForm => ({
    ...one,
    secrets: one.secrets.map(([name]) => [name, ""]),
  });
  return { ...form, connections: form.connections.map(blanked) };
}
