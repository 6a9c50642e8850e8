import { useEffect, useRef } from "react";
import { useStore } from "zustand";
import { agentsApi } from "../../client/http";
import { newId } from "../../client/ids";
import type { Agent } from "../../protocol/generated";
import { agents, loadAgents } from "../../state/agents";
import { settingsFor } from "../../state/choices";
import { reporting } from "../../state/commands";
import { ENGINE_NAMES } from "../../state/engines";
import { useAgentId, useFolder, usePanel } from "../../state/hooks";
import { IconButton } from "../../ui/Button";
import { Row } from "../../ui/Card";
import { type Option, Picker } from "../../ui/Menu";

const BUILT_IN = "built-in";

/** Who answers in a chat that has not begun. */
export function AgentPicker() {
  const { view } = usePanel();
  const all = useStore(agents, (state) => state.all);
  const agentId = useAgentId();
  const builtIn = useFolder() === null ? "Scratch" : "Keeper";
  const fileInput = useRef<HTMLInputElement>(null);
  const chosen = all?.find(({ id }) => id === agentId);

  useEffect(() => {
    if (agentId && !all) void reporting(view, loadAgents());
  }, [view, agentId, all]);

  const edit = (id: string) => view.setState({ sheet: { kind: "agent", agentId: id } });
  const choose = (agent?: Agent) => view.setState({ settings: settingsFor(agent) });
  const take = async (file: File) => {
    const { id } = await agentsApi.imported(file);
    await loadAgents();
    edit(id);
  };
  const options: Option[] = [
    { id: BUILT_IN, label: builtIn, tag: "Built in", choose: () => choose() },
    ...(all ?? []).map((agent) => ({
      id: agent.id,
      label: agent.published?.name ?? agent.draft.name,
      tag: chipOf(agent),
      detail: agent.failure,
      choose: () => (agent.published ? choose(agent) : edit(agent.id)),
    })),
    { id: "new", label: "New agent…", parted: true, choose: () => edit(newId()) },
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
        onOpen={() => reporting(view, loadAgents())}
      />
      {chosen && <IconButton icon="pencil" label="Edit agent" onClick={() => edit(chosen.id)} />}
      <input
        ref={fileInput}
        type="file"
        accept=".json"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void reporting(view, take(target.files[0]));
          target.value = "";
        }}
      />
    </Row>
  );
}

function chipOf({ is_building, failure, published }: Agent): string {
  if (is_building) return "Building…";
  if (failure) return "Build failed";
  if (!published) return "Draft";
  return published.model ?? (published.engine ? ENGINE_NAMES[published.engine] : "Default");
}
