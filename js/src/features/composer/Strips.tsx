// What waits or runs beside the conversation, shown above the composer.
import { useState } from "react";
import { api } from "../../client/http";
import type { QueuedMessage } from "../../protocol/generated";
import { restoreDraft } from "../../state/drafts";
import { useChat, useChatId, useCommand, useIsRunning } from "../../state/hooks";
import { Button, IconButton } from "../../ui/Button";
import { Actions } from "../../ui/Card";
import { counted } from "../../ui/format";
import { isSubmitKey } from "../../ui/keys";
import css from "./paddockComposer.module.css";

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

export function QueueStrip() {
  const chat = useChat();
  const command = useCommand();
  // Kept here, so that an edit outlives its item if the queue is sent meanwhile.
  const [editing, setEditing] = useState<QueuedMessage | null>(null);
  const queue = chat?.queue ?? [];
  if (queue.length === 0 && !editing) return null;
  const held = chat?.held.length ?? 0;
  const canSendNow = chat?.status === "idle" && queue.length > 0;
  return (
    <section className={css.strip} aria-label="Queue">
      <div className={css.row}>
        <span className={css.heading}>{queueHeading(queue.length, held)}</span>
        {canSendNow && <Button onClick={() => command(api.sendQueue)}>Send now</Button>}
      </div>
      {queue.map(
        (item) => item.id !== editing?.id && <Queued key={item.id} item={item} edit={setEditing} />,
      )}
      {editing && <Editor key={editing.id} item={editing} close={() => setEditing(null)} />}
    </section>
  );
}

function queueHeading(queued: number, held: number): string {
  if (held === 0) return "Queued for the next turn";
  return held === queued ? "Queue held" : `Queued, with the first ${held} held`;
}

function Queued({ item, edit }: { item: QueuedMessage; edit(item: QueuedMessage): void }) {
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
      <IconButton icon="pencil" label="Edit queued message" onClick={() => edit(item)} />
      <IconButton
        icon="cross"
        label="Remove queued message"
        onClick={() => command((chatId) => api.removeQueued(chatId, item.id))}
      />
    </div>
  );
}

function Editor({ item, close }: { item: QueuedMessage; close(): void }) {
  const chatId = useChatId();
  const command = useCommand();
  const [text, setText] = useState(item.text);
  const save = async () => {
    if (!text.trim()) return;
    const saved = await command(() => api.editQueued(chatId, item.id, { text }));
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
          if (event.key === "Escape") close();
          if (!isSubmitKey(event)) return;
          event.preventDefault();
          void save();
        }}
      />
      <Actions>
        <Button disabled={!text.trim()} onClick={save}>
          Save
        </Button>
        <Button onClick={close}>Cancel</Button>
      </Actions>
    </div>
  );
}
