import { api } from "../../client/http";
import type { Reverted, Rewound } from "../../protocol/generated";
import { openCopy } from "../../state/commands";
import { ALL_ENGINES, cachedEngineStatus, ENGINE_NAMES } from "../../state/engines";
import { folderName } from "../../state/folders";
import { useChatId, useIsRunning, usePanel, useServer } from "../../state/hooks";
import type { ServerState } from "../../state/server";
import type { Marker } from "../../state/transcript";
import { Button } from "../../ui/Button";
import { counted, filesAndVariables, tailSize } from "../../ui/format";
import { AfterAdoption, AfterFork, adoptionWords } from "./BranchMarkers";
import css from "./paddockThread.module.css";
import { useCanRewind } from "./useCanRewind";

const KINDS = {
  compacted: "Context compacted",
  memory_rebuilt: "The agent's memory was lost, and was rebuilt from this transcript",
  waits_its_turn: "Queued behind other unattended chats",
  history_shortened: "The conversation was too long to hand over whole. The agent has its end",
};

export function MarkerLine({ marker: { event } }: { marker: Marker }) {
  const markerText = useServer((state) => labelFor(event, state));
  return (
    <div className={css.marker}>
      <div>
        <div>{markerText}</div>
        {event.type === "reverted" && <BringBack event={event} />}
        {event.type === "rewound" && <AfterRewind event={event} />}
        {event.type === "forked" && <AfterFork event={event} />}
        {event.type === "adopted" && <AfterAdoption event={event} />}
      </div>
    </div>
  );
}

function labelFor(event: Marker["event"], { chats, projects }: ServerState): string {
  switch (event.type) {
    case "marker":
      return KINDS[event.kind];
    case "model_changed": {
      const models = ALL_ENGINES.flatMap((name) => cachedEngineStatus(name)?.models ?? []);
      const model = models.find(({ id }) => id === event.model);
      return `Model changed to ${model?.name ?? event.model}`;
    }
    case "engine_changed":
      return `Engine changed to ${ENGINE_NAMES[event.engine]}`;
    case "access_changed":
      return `Access changed to ${event.access[0]?.toUpperCase()}${event.access.slice(1)}`;
    case "rewound":
      return rewindWords(event);
    case "effort_changed":
      return `Effort changed to ${event.effort}`;
    case "dont_ask_changed":
      return event.dont_ask ? "Commands now run without asking" : "Commands now ask first";
    case "context_cleared":
      return "Context cleared: the agent knows nothing above";
    case "reverted":
      return `Reverted: ${tailSize(event)} went`;
    case "adopted":
      return adoptionWords(event);
    case "forked": {
      if (event.variant) return `Variant of ${event.variant.original}`;
      const parent = chats[event.parent_id];
      return `Forked from ${parent ? `“${parent.title}”` : "a chat that is gone"}`;
    }
    case "promoted":
      return `Moved to the project ${folderName(projects[event.project_id]?.path ?? "")}`;
    case "retired":
      return "This chat was reset";
  }
}

function rewindWords({ count, variables, is_complete, brings_back }: Rewound): string {
  const restored = filesAndVariables(count, variables.length) || counted(count, "file");
  if (!is_complete) return `A rewind was cut off after ${restored}`;
  if (brings_back) return `Rewind undone: the agent's changes to ${restored} are back`;
  return `Rewound ${restored} to before the agent's changes`;
}

function BringBack({ event: { seq } }: { event: Reverted }) {
  const { view } = usePanel();
  const chatId = useChatId();
  return (
    <Button look="link" onClick={() => openCopy(view, chatId, () => api.restore(chatId, { seq }))}>
      Bring back as a chat
    </Button>
  );
}

function AfterRewind({ event: { id, undone, is_complete, brings_back } }: { event: Rewound }) {
  const { view } = usePanel();
  const running = useIsRunning();
  if (!useCanRewind(id)) return <div>This can no longer be undone.</div>;
  const button = (label: string, stepId: string, isUndo: boolean) => (
    <Button
      look="link"
      disabled={running}
      onClick={() => view.setState({ dialog: { kind: "rewind", stepId, isUndo } })}
    >
      {label}
    </Button>
  );
  // Only a single turn's rewind can be finished here. For several turns, the user reverts again.
  const unfinished = !is_complete && undone.length === 1 && undone[0];
  return (
    <div className={css.markerActions}>
      {unfinished && button("Finish the rewind", unfinished, false)}
      {button(brings_back ? "Rewind again" : "Undo the rewind", id, !brings_back)}
    </div>
  );
}
