import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { agentsApi } from "../../client/http";
import { newId } from "../../client/ids";
import type { Agent } from "../../protocol/generated";
import { agentsQuery, loadAgents } from "../../state/agents";
import { withErrorNotice } from "../../state/commands";
import { ENGINE_NAMES } from "../../state/engines";
import { useAgentId, useFolder, usePanel } from "../../state/hooks";
import { settingsFor } from "../../state/newChatSettings";
import { IconButton } from "../../ui/Button";
import { Row } from "../../ui/Card";
import { type Option, Picker } from "../../ui/Menu";

const BUILT_IN = "built-in";

/** Chooses the agent for a chat that has not started. */
export function AgentPicker() {
  const { view } = usePanel();
  // Most users have no agents, so the list is not fetched until it is needed.
  const { data: all } = useQuery({
    ...agentsQuery,
    enabled: (query) => query.state.data !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const agentId = useAgentId();
  const builtIn = useFolder() === null ? "Scratch" : "Keeper";
  const fileInput = useRef<HTMLInputElement>(null);
  const chosen = all?.find(({ id }) => id === agentId);

  useEffect(() => {
    if (agentId && !all) void withErrorNotice(view, loadAgents());
  }, [view, agentId, all]);

  const edit = (id: string) => view.setState({ sheet: { kind: "agent", agentId: id } });
  const choose = (agent?: Agent) => view.setState({ settings: settingsFor(agent) });
  const importAgent = async (file: File) => {
    const { id } = await agentsApi.imported(file);
    await loadAgents();
    edit(id);
  };
  const options: Option[] = [
    { id: BUILT_IN, label: builtIn, tag: "Built in", choose: () => choose() },
    ...(all ?? []).map((agent) => ({
      id: agent.id,
      label: agent.published?.name ?? agent.draft.name,
      tag: tagOf(agent),
      detail: agent.failure,
      choose: () => (agent.published ? choose(agent) : edit(agent.id)),
    })),
    { id: "new", label: "New agent…", hasSeparator: true, choose: () => edit(newId()) },
    { id: "import", label: "Import an agent…", choose: () => fileInput.current?.click() },
  ];
  return (
    <Row>
      <Picker
        name="Agent"
        icon="person"
        value={chosen?.published?.name ?? (agentId ? "…" : builtIn)}
        selected={agentId ?? BUILT_IN}
        options={options}
        search="Search agents"
        empty="No agent has that name."
        onOpen={() => withErrorNotice(view, loadAgents())}
      />
      {chosen && <IconButton icon="pencil" label="Edit agent" onClick={() => edit(chosen.id)} />}
      <input
        ref={fileInput}
        type="file"
        accept=".json"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void withErrorNotice(view, importAgent(target.files[0]));
          target.value = "";
        }}
      />
    </Row>
  );
}

function tagOf({ is_building, failure, published }: Agent): string {
  if (is_building) return "Building…";
  if (failure) return "Build failed";
  if (!published) return "Draft";
  return published.model ?? (published.engine ? ENGINE_NAMES[published.engine] : "Default");
}
