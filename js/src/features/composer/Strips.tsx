// What waits or runs beside the conversation, shown above the composer.
import { useMemo, useState } from "react";
import { api } from "../../client/http";
import type { QueuedMessage } from "../../protocol/generated";
import { reporting, run } from "../../state/commands";
import { restoreDraft } from "../../state/drafts";
import {
  useChat,
  useChatId,
  useCommand,
  useIsRunning,
  usePanel,
  useServer,
} from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Actions } from "../../ui/Card";
import { counted } from "../../ui/format";
import { isSubmitKey } from "../../ui/keys";
import css from "./paddockComposer.module.css";

/** A message is held while it is edited, or the turn's end would send the old words. */
interface Editing {
  item: QueuedMessage;
  wasHeld: boolean;
}

export function BackgroundStrip() {
  const tasks = useChat()?.background.length ?? 0;
  const command = useCommand();
  if (useIsRunning() || tasks === 0) return null;
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading}>{counted(tasks, "background task")}</span>
        <Button look="quiet" onClick={() => command(api.stop)}>
          End now
        </Button>
      </div>
    </div>
  );
}

/** Stopping a chat leaves its children at work, and offers this. */
export function ChildrenStrip() {
  const { view } = usePanel();
  const chatId = useChatId();
  const chats = useServer((state) => state.chats);
  const working = useMemo(
    () =>
      Object.values(chats).filter(
        ({ origin, status }) => status !== "idle" && origin?.spawners.includes(chatId),
      ),
    [chats, chatId],
  );
  const running = useIsRunning();
  const waiting = working.filter(({ status }) => status === "waiting").length;
  if (working.length === 0) return null;
  const stop = () => reporting(view, Promise.all(working.map(({ id }) => run(id, api.stop))));
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading}>
          {counted(working.length, "child chat")} at work
          {waiting > 0 && `, ${waiting} waiting for you`}
        </span>
        {!running && (
          <Button look="quiet" onClick={stop}>
            Stop them
          </Button>
        )}
      </div>
    </div>
  );
}

export function QueueStrip() {
  const { view } = usePanel();
  const chat = useChat();
  const command = useCommand();
  // Kept here, so that an edit outlives its item if another tab sends the queue meanwhile.
  const [editing, setEditing] = useState<Editing | null>(null);
  const queue = chat?.queue ?? [];
  if (queue.length === 0 && !editing) return null;
  const held = chat?.held ?? [];
  const canSendNow = chat?.status === "idle" && !chat.retired && queue.length > 0 && !editing;

  const edit = (item: QueuedMessage) => {
    setEditing({ item, wasHeld: held.includes(item.id) });
    void command((chatId) => api.editQueued(chatId, item.id, { held: true }));
  };
  const close = () => {
    setEditing(null);
    requestFocus(view);
  };
  return (
    <section className={css.strip} aria-label="Queue">
      <div className={css.row}>
        <span className={css.heading}>{queueHeading(queue.length, held.length)}</span>
        {canSendNow && <Button onClick={() => command(api.sendQueue)}>Send now</Button>}
      </div>
      {queue.map(
        (item) =>
          item.id !== editing?.item.id && (
            <Queued key={item.id} item={item} edit={editing ? null : edit} />
          ),
      )}
      {editing && <Editor {...editing} close={close} />}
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
  const text = item.text.trim();
  const [firstLine = ""] = text.split("\n", 1);
  const rest = text.length - firstLine.length;
  const names = item.attachments.map((file) => file.name).join(", ");
  return (
    <div className={css.row}>
      <span className={css.line} title={firstLine || names}>
        {firstLine || names}
      </span>
      {names && (
        <span className={css.pill} title={names}>
          {counted(item.attachments.length, "file")}
        </span>
      )}
      {rest > 0 && <span className={css.pill}>+{counted(rest, "character")}</span>}
      <IconButton
        icon="pencil"
        label="Edit queued message"
        disabled={!edit}
        onClick={() => edit?.(item)}
      />
      <IconButton
        icon="cross"
        label="Remove queued message"
        onClick={() => {
          void command((chatId) => api.removeQueued(chatId, item.id));
          requestFocus(view);
        }}
      />
    </div>
  );
}

function Editor({ item, wasHeld, close }: Editing & { close(): void }) {
  const chatId = useChatId();
  const command = useCommand();
  const [text, setText] = useState(item.text);
  // One whose turn has passed meanwhile waits for Send now.
  const held = !useIsRunning() || wasHeld;
  const cancel = () => {
    void command(() => api.editQueued(chatId, item.id, { held }));
    close();
  };
  const save = async () => {
    if (!text.trim()) return;
    const saved = await command(() => api.editQueued(chatId, item.id, { text, held }));
    if (!saved) restoreDraft(chatId, text);
    close();
  };
  return (
    <div className={css.editor}>
      <textarea
        aria-label="Queued text"
        rows={3}
        value={text}
        // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that opened it
        autoFocus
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
