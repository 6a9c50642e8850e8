import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { agentsQuery } from "../state/agents";
import { usePanel, useView } from "../state/hooks";
import { settingsFor } from "../state/newChatSettings";

/** When the agent of a chat that has not started is published again, takes its new settings. */
export function useFollowPublishedAgent(): void {
  const { view } = usePanel();
  const agentId = useView((state) => state.settings.agent_id);
  const { data: agents } = useQuery({ ...agentsQuery, enabled: false });
  const agent = agents?.find(({ id }) => id === agentId);
  const previous = useRef(agent);
  useEffect(() => {
    const before = previous.current;
    previous.current = agent;
    if (agent && agent.id === before?.id && agent.published?.version !== before.published?.version)
      view.setState({ settings: settingsFor(agent) });
  }, [view, agent]);
}
