import { type KeyboardEvent, useId, useRef, useState } from "react";
import { useStore } from "zustand";
import { api } from "../../client/http";
import { OriginChips } from "../../content/OriginChips";
import type { ChangeChat, Chat } from "../../protocol/generated";
import { fork, runCommand, withErrorNotice } from "../../state/commands";
import { useChatId, usePanel, useServer } from "../../state/hooks";
import { outbox } from "../../state/outbox";
import { isUnread, markRead } from "../../state/unread";
import { openChat } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { age } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { ActionMenu, type Option } from "../../ui/Menu";
import { Count, Item, type RowPosition } from "./Item";
import css from "./paddockList.module.css";
import { Rename } from "./Rename";
import { Ring } from "./Ring";
import type { ChatRow } from "./rows";

const ACTIVITY = { running: "answering", waiting: "needs you" };
// The drawer stays open this long after a click, in case a double click follows.
const DOUBLE_CLICK_MS = 300;

interface Props {
  row: ChatRow;
  position: RowPosition;
  now: number;
  remove(chat: Chat): void;
  /** Moves the focus to a neighbour, because this row is about to leave its place. */
  passFocusOn(chat: Chat): void;
}

export function ChatItem({ row, position, now, remove, passFocusOn }: Props) {
  const { chat } = row;
  const { origin } = chat;
  const { view } = usePanel();
  const isOpen = useChatId() === chat.id;
  const unread = useServer((state) => isUnread(chat, state.reads));
  const hasUnsent = useStore(outbox, ({ failed }) => failed[chat.id] !== undefined);
  const [isRenaming, setIsRenaming] = useState(false);
  const closingDrawer = useRef(0);
  const activityId = useId();

  const change = (body: ChangeChat) =>
    withErrorNotice(
      view,
      runCommand(chat.id, (id) => api.change(id, body)),
    );
  const open = () => {
    openChat(view, chat.id, "listed");
    void withErrorNotice(view, markRead(chat.id, true));
  };
  const openByClick = () => {
    const { drawerOpen } = view.getState();
    open();
    if (!drawerOpen) return;
    view.setState({ drawerOpen });
    clearTimeout(closingDrawer.current);
    const close = () => view.setState({ drawerOpen: false });
    closingDrawer.current = window.setTimeout(close, DOUBLE_CLICK_MS);
  };
  const rename = () => {
    clearTimeout(closingDrawer.current);
    setIsRenaming(true);
  };
  const keys: Record<string, () => void> = { Enter: open, F2: rename, Delete: () => remove(chat) };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]?.();
  };

  const options: Option[] = [
    { id: "fork", label: "Fork", choose: () => fork(view, chat.id) },
    { id: "rename", label: "Rename", tag: "F2", choose: rename },
    {
      id: "unread",
      label: unread ? "Mark read" : "Mark unread",
      choose: () => withErrorNotice(view, markRead(chat.id, unread)),
    },
    {
      id: "archive",
      label: chat.archived ? "Unarchive" : "Archive",
      choose: () => {
        passFocusOn(chat);
        void change({ archived: !chat.archived });
      },
    },
    { id: "delete", label: "Delete…", tag: "Del", choose: () => remove(chat) },
  ];
  const actions = (
    <>
      <IconButton
        icon="star"
        label="Star"
        aria-pressed={chat.starred}
        onClick={() => change({ starred: !chat.starred })}
      />
      <ActionMenu name="Actions" options={options} />
    </>
  );
  const activity = chat.status === "idle" ? age(now - chat.updated_at) : ACTIVITY[chat.status];
  return (
    <Item
      row={row}
      position={position}
      aria-label={[chat.title, chat.starred && "starred", unread && "unread"]
        .filter(Boolean)
        .join(", ")}
      aria-describedby={activityId}
      aria-selected={isOpen}
      data-unread={unread || undefined}
      onClick={isRenaming ? undefined : openByClick}
      onDoubleClick={rename}
      onKeyDown={onKeyDown}
      actions={!isRenaming && actions}
    >
      {isRenaming ? (
        <Rename
          title={chat.title}
          save={(title) => change({ title })}
          ended={() => setIsRenaming(false)}
        />
      ) : (
        <>
          {unread && <span className={css.dot} />}
          <span className={css.title} title={chat.title}>
            {chat.title}
          </span>
          {origin && (origin.kind !== "spawned" || row.depth === 1) && (
            <OriginChips origin={origin} title={chat.title} />
          )}
          <Count row={row} />
          <span className={css.resting}>
            {chat.worktree && (
              <span
                role="img"
                aria-label={`Branch ${chat.worktree.branch}`}
                title={chat.worktree.branch}
              >
                <Icon name="branch" />
              </span>
            )}
            {chat.starred && <Icon name="star" />}
            <span id={activityId} data-attention={hasUnsent || chat.status === "waiting"}>
              {hasUnsent ? "not sent" : activity}
            </span>
          </span>
          <Ring context={chat.context} />
        </>
      )}
    </Item>
  );
}
