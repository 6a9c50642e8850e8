import { agentWith, loadAgents } from "../../state/agents";
import { withErrorNotice } from "../../state/commands";
import { useChatField, usePanel } from "../../state/hooks";
import { IconButton } from "../../ui/Button";

export function EditAgentButton() {
  const { view } = usePanel();
  const pinned = useChatField("agent");
  if (!pinned) return null;
  const edit = async () => {
    await loadAgents();
    if (!agentWith(pinned.id))
      throw new Error("This agent was deleted. The chat keeps its version.");
    view.setState({ sheet: { kind: "agent", agentId: pinned.id }, drawerOpen: false });
  };
  return (
    <IconButton icon="person" label="Edit agent" onClick={() => withErrorNotice(view, edit())} />
  );
}
