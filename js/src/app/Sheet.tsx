import { AgentEditor } from "../features/agents/AgentEditor";
import { ProjectSheet } from "../features/keeper/ProjectSheet";
import { RoutineEditor } from "../features/keeper/RoutineEditor";
import { Changes, Review } from "../features/review/Sheets";
import type { Sheet as SheetState } from "../state/view";

export function Sheet({ sheet }: { sheet: SheetState }) {
  switch (sheet.kind) {
    case "review":
      return <Review />;
    case "changes":
      return <Changes turnId={sheet.turnId} />;
    case "project":
      return <ProjectSheet key={sheet.projectId} {...sheet} />;
    case "routine":
      return <RoutineEditor key={sheet.routineId} {...sheet} />;
    case "agent":
      return <AgentEditor key={sheet.agentId} agentId={sheet.agentId} />;
  }
}
