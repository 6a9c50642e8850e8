import { AgentEditor } from "../features/agents/AgentEditor";
import { Changes, Review } from "../features/review/Sheets";
import type { Sheet as Shown } from "../state/view";

export function Sheet({ sheet }: { sheet: Shown }) {
  switch (sheet.kind) {
    case "review":
      return <Review />;
    case "changes":
      return <Changes turnId={sheet.turnId} />;
    case "agent":
      return <AgentEditor key={sheet.agentId} agentId={sheet.agentId} />;
  }
}
