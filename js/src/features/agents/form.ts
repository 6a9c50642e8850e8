// Converts between the editor's form and the server's definition of an agent.
import type { AgentDefinition, Connection } from "../../protocol/generated";
import { server } from "../../state/server";

export interface ConnectionForm {
  name: string;
  kind: "command" | "url";
  target: string;
  /** One argument on each line. */
  args: string;
  /** An empty value keeps the saved one. Null is a value that was typed, and has been dropped. */
  secrets: Array<[name: string, value: string | null]>;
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
  const named = secrets
    .filter(([key]) => key.trim())
    .map(([key, value]) => {
      if (value === null)
        throw new Error(`Type the new secret for ${key} again, in the connection “${name}”.`);
      return [key.trim(), value.trim()];
    });
  return {
    name: name.trim(),
    [kind]: target.trim(),
    args: kind === "command" ? args.split("\n").filter((line) => line.trim()) : [],
    secrets: Object.fromEntries(named),
  };
}

/** Drops the secrets that were typed, so that the form can be saved in the browser's storage. */
export function withoutSecrets(form: AgentForm): AgentForm {
  const blanked = (one: ConnectionForm): ConnectionForm => ({
    ...one,
    secrets: one.secrets.map(([name, value]) => [name, value === "" ? "" : null]),
  });
  return { ...form, connections: form.connections.map(blanked) };
}
