import { api } from "../../client/http";
import type { Reverted, Rewound } from "../../protocol/generated";
import { openCopy } from "../../state/commands";
import { ENGINE_NAMES, engines } from "../../state/engines";
import { folderName } from "../../state/folders";
import { useChatId, useIsRunning, usePanel, useServer } from "../../state/hooks";
import type { ServerState } from "../../state/server";
import type { Marker } from "../../state/transcript";
import { Button } from "../../ui/Button";
import { counted, tailSize } from "../../ui/format";
import css from "./paddockThread.module.css";

const KINDS = {
  compacted: "Context compacted",
  memory_rebuilt: "The agent's memory was lost, and was rebuilt from this transcript",
  waits_its_turn: "Queued behind other unattended chats",
  history_shortened: "The conversation was too long to hand over whole. The agent has its end",
};

export function MarkerLine({ marker: { event } }: { marker: Marker }) {
  const words = useServer((state) => wordsFor(event, state));
  return (
    <div className={css.marker}>
      <div>
        <div>{words}</div>
        {event.type === "reverted" && <BringBack event={event} />}
        {event.type === "rewound" && <AfterRewind event={event} />}
      </div>
    </div>
  );
}

function wordsFor(event: Marker["event"], { chats, projects }: ServerState): string {
  switch (event.type) {
    case "marker":
      return KINDS[event.kind];
    case "model_changed": {
      const models = Object.values(engines.getState()).flatMap((engine) => engine.models);
      const model = models.find(({ id }) => id === event.model);
      return `Model changed to ${model?.name ?? event.model}`;
    }
    case "engine_changed":
      return `Engine changed to ${ENGINE_NAMES[event.engine]}`;
    case "access_changed":
      return `Access changed to ${event.access[0]?.toUpperCase()}${event.access.slice(1)}`;
    case "rewound":
      return `${event.is_complete ? "Rewound" : "A rewind was cut off after"} ${counted(event.count, "file")}`;
    case "effort_changed":
      return `Effort changed to ${event.effort}`;
    case "dont_ask_changed":
      return event.dont_ask ? "Commands now run without asking" : "Commands now ask first";
    case "context_cleared":
      return "Context cleared: the agent knows nothing above";
    case "reverted":
      return `Reverted: ${tailSize(event)} went`;
    case "forked": {
      const parent = chats[event.parent_id];
      return `Forked from ${parent ? `“${parent.title}”` : "a chat that is gone"}`;
    }
    case "promoted":
      return `Moved to the project ${folderName(projects[event.project_id]?.path ?? "")}`;
    case "retired":
      return "This chat was reset";
  }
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

function AfterRewind({ event: { id, undone, is_complete } }: { event: Rewound }) {
  const { view } = usePanel();
  const running = useIsRunning();
  const button = (label: string, stepId: string, isUndo: boolean) => (
    <Button
      look="link"
      disabled={running}
      onClick={() => view.setState({ question: { kind: "rewind", stepId, isUndo } })}
    >
      {label}
    </Button>
  );
  // A revert's rewind of several turns is finished by reverting again.
  const unfinished = !is_complete && undone.length === 1 && undone[0];
  return (
    <div className={css.markerActions}>
      {unfinished && button("Finish the rewind", unfinished, false)}
      {button("Undo the rewind", id, true)}
    </div>
  );
}
