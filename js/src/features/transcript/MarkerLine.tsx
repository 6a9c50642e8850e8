import { api } from "../../client/http";
import type { Reverted } from "../../protocol/generated";
import { openCopy } from "../../state/commands";
import { folderName } from "../../state/folders";
import { useChatId, usePanel, useServer } from "../../state/hooks";
import type { ServerState } from "../../state/server";
import type { Marker } from "../../state/transcript";
import { Button } from "../../ui/Button";
import { tailSize } from "../../ui/format";
import css from "./paddockThread.module.css";

const KINDS = {
  compacted: "Context compacted",
  memory_rebuilt: "The agent's memory was lost, and was rebuilt from this transcript",
};

export function MarkerLine({ marker: { event } }: { marker: Marker }) {
  const words = useServer((state) => wordsFor(event, state));
  return (
    <div className={css.marker}>
      <div>
        <div>{words}</div>
        {event.type === "reverted" && <BringBack event={event} />}
      </div>
    </div>
  );
}

function wordsFor(event: Marker["event"], { engine, chats, projects }: ServerState): string {
  switch (event.type) {
    case "marker":
      return KINDS[event.kind];
    case "model_changed": {
      const model = engine?.models.find(({ id }) => id === event.model);
      return `Model changed to ${model?.name ?? event.model}`;
    }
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
