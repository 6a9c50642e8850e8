import { useState } from "react";
import { api } from "../../client/http";
import type { QueuedMessage } from "../../protocol/generated";
import { restoreDraft } from "../../state/drafts";
import { useChat, useChatId, useCommand, useIsRunning, usePanel } from "../../state/hooks";
import { withLabels, withLinks } from "../../state/mentions";
import { useUnsavedEdits } from "../../state/useUnsavedEdits";
import { requestFocus } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Actions } from "../../ui/Card";
import { counted } from "../../ui/format";
import { isSubmitKey } from "../../ui/keys";
import css from "./paddockComposer.module.css";

/** A queued message is held while it is edited, so that the turn's end cannot send the old text. */
interface Editing {
  item: QueuedMessage;
  wasHeld: boolean;
  text: string;
}

export function QueueStrip() {
  const { view } = usePanel();
  const chat = useChat();
  const command = useCommand();
  // The state lives here so that an edit survives if another tab sends the queue meanwhile.
  const [editing, setEditing] = useUnsavedEdits<Editing>(`queued:${useChatId()}`);
  // An edit that comes back with its chat must not take the focus from wherever the user is.
  const [isRestored, setIsRestored] = useState(editing !== null);
  const all = chat?.queue ?? [];
  if (all.length === 0 && !editing) return null;
  const steering = all.filter((item) => chat?.steering.includes(item.id));
  const queue = all.filter((item) => !steering.includes(item));
  const held = chat?.held ?? [];
  const canSendNow = chat?.status === "idle" && !chat.retired && queue.length > 0 && !editing;

  const edit = (item: QueuedMessage) => {
    setIsRestored(false);
    setEditing({ item, wasHeld: held.includes(item.id), text: withLabels(item.text).text });
    void command((chatId) => api.editQueued(chatId, item.id, { held: true }));
  };
  const close = () => {
    setEditing(null);
    requestFocus(view);
  };
  return (
    <section className={css.strip} aria-label="Queue">
      <div role="status">
        {steering.length > 0 && (
          <div className={css.row}>
            <span className={css.heading}>
              {chat?.status === "waiting"
                ? "Goes to the agent once you have answered it"
                : "Goes to the agent after its current step"}
            </span>
          </div>
        )}
        {steering.map((item) => (
          <div key={item.id} className={css.row}>
            <Summary item={item} />
          </div>
        ))}
      </div>
      {(queue.length > 0 || editing) && (
        <div className={css.row}>
          <span className={css.heading}>{queueHeading(queue.length, held.length)}</span>
          {canSendNow && <Button onClick={() => command(api.sendQueue)}>Send now</Button>}
        </div>
      )}
      {queue.map(
        (item) =>
          item.id !== editing?.item.id && (
            <Queued key={item.id} item={item} edit={editing ? null : edit} />
          ),
      )}
      {editing && (
        <Editor
          {...editing}
          takesFocus={!isRestored}
          setText={(text) => setEditing({ ...editing, text })}
          close={close}
        />
      )}
    </section>
  );
}

function queueHeading(queued: number, held: number): string {
  if (held === 0) return "Queued for the next turn";
  return held === queued ? "Queue held" : `Queued, with ${held} held`;
}

function Queued({
  item,
  edit,
}: {
  item: QueuedMessage;
  edit: ((item: QueuedMessage) => void) | null;
}) {
  const { view } = usePanel();
  const command = useCommand();
  const isRunning = useIsRunning();
  // The row's buttons are about to go, so the focus must not stay on them.
  const change = (request: typeof api.sendQueued) => {
    void command((chatId) => request(chatId, item.id));
    requestFocus(view);
  };
  return (
    <div className={`${css.row} ${css.queued}`}>
      <Summary item={item} />
      <span className={css.queuedActions}>
        {isRunning && (
          <Button
            look="quiet"
            title="Give this to the agent after its current step, without stopping the turn"
            onClick={() => change(api.sendQueued)}
          >
            Send now
          </Button>
        )}
        <IconButton
          icon="pencil"
          label="Edit queued message"
          disabled={!edit}
          onClick={() => edit?.(item)}
        />
        <IconButton
          icon="cross"
          label="Remove queued message"
          onClick={() => change(api.removeQueued)}
        />
      </span>
    </div>
  );
}

function Summary({ item }: { item: QueuedMessage }) {
  const text = withLabels(item.text).text.trim();
  const [firstLine = ""] = text.split("\n", 1);
  const rest = text.length - firstLine.length;
  const names = item.attachments.map((file) => file.name).join(", ");
  return (
    <>
      <span className={css.line} title={firstLine || names}>
        {firstLine || names}
      </span>
      {names && (
        <span className={css.pill} title={names}>
          {counted(item.attachments.length, "file")}
        </span>
      )}
      {rest > 0 && <span className={css.pill}>+{counted(rest, "character")}</span>}
    </>
  );
}

interface EditorProps extends Editing {
  takesFocus: boolean;
  setText(text: string): void;
  close(): void;
}

function Editor({ item, wasHeld, text, takesFocus, setText, close }: EditorProps) {
  const chatId = useChatId();
  const command = useCommand();
  const { mentions } = withLabels(item.text);
  // If the turn ended during the edit, the message stays held until the user presses Send now.
  const held = !useIsRunning() || wasHeld;
  const cancel = () => {
    void command(() => api.editQueued(chatId, item.id, { held }));
    close();
  };
  const save = async () => {
    if (!text.trim()) return;
    const linked = withLinks(text, mentions);
    const saved = await command(() => api.editQueued(chatId, item.id, { text: linked, held }));
    if (!saved) restoreDraft(chatId, linked);
    close();
  };
  return (
    <div className={css.editor}>
      <textarea
        aria-label="Queued text"
        rows={3}
        value={text}
        // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that opened it
        autoFocus={takesFocus}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") cancel();
          if (!isSubmitKey(event)) return;
          event.preventDefault();
          void save();
        }}
      />
      <Actions>
        <Button disabled={!text.trim()} onClick={save}>
          Save
        </Button>
        <Button onClick={cancel}>Cancel</Button>
      </Actions>
    </div>
  );
}
