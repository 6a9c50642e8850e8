import { useEffect, useMemo, useRef } from "react";
import { OriginChips } from "../content/OriginChips";
import { EditAgentButton } from "../features/agents/EditAgentButton";
import { ChatMenu } from "../features/history/ChatMenu";
import { ReviewButton } from "../features/review/ReviewButton";
import { folderName } from "../state/folders";
import { useChatField, useChatId, useFolder, usePanel, useServer, useView } from "../state/hooks";
import { isUnread } from "../state/unread";
import { startChat } from "../state/view";
import { IconButton } from "../ui/Button";
import css from "./paddockApp.module.css";

const LABELS = {
  waiting: "Chat list: a chat needs you",
  unread: "Chat list: a chat is unread",
  none: "Chat list",
};

export function Header() {
  const { view } = usePanel();
  const title = useChatField("title");
  const branch = useChatField("worktree")?.branch;
  const origin = useChatField("origin");
  const agent = useChatField("agent");
  const place = [agent && `${agent.name} v${agent.version}`, branch, folderName(useFolder())]
    .filter(Boolean)
    .join(" · ");
  return (
    <div className={css.header}>
      <DrawerButton />
      <div className={css.titles}>
        <h2 title={title}>{title ?? "New chat"}</h2>
        {title && (
          <div>
            <span className={css.place} title={place}>
              {place}
            </span>
            {origin && <OriginChips origin={origin} />}
          </div>
        )}
      </div>
      <EditAgentButton />
      <ReviewButton />
      <IconButton icon="plus" label="New chat" onClick={() => startChat(view)} />
      {title && <ChatMenu />}
    </div>
  );
}

function DrawerButton() {
  const { view } = usePanel();
  const button = useRef<HTMLButtonElement>(null);
  const drawerOpen = useView((state) => state.drawerOpen);
  const news = useOtherChatsStatus();

  // When the drawer closes, move the focus to its button. Focusing the composer would start an
  // engine.
  useEffect(() => {
    if (!drawerOpen) return;
    return () => {
      const focused = document.activeElement;
      if (focused === document.body || !focused?.getClientRects().length) button.current?.focus();
    };
  }, [drawerOpen]);

  return (
    <span className={css.drawerButton} data-news={news}>
      <IconButton
        ref={button}
        icon="list"
        label={LABELS[news]}
        aria-expanded={drawerOpen}
        onClick={() => view.setState({ drawerOpen: !drawerOpen })}
      />
    </span>
  );
}

function useOtherChatsStatus(): keyof typeof LABELS {
  const chatId = useChatId();
  const chats = useServer((state) => state.chats);
  const reads = useServer((state) => state.reads);
  return useMemo(() => {
    const others = Object.values(chats).filter((chat) => chat.id !== chatId);
    if (others.some((chat) => chat.status === "waiting")) return "waiting";
    return others.some((chat) => !chat.archived && isUnread(chat, reads)) ? "unread" : "none";
  }, [chatId, chats, reads]);
}
