import { useMemo } from "react";
import { useStore } from "zustand";
import type { Chat } from "../../protocol/generated";
import { folderName } from "../../state/folders";
import { useChatId, usePanel, useServer } from "../../state/hooks";
import { outbox } from "../../state/outbox";
import { openChat, startChat } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { age } from "../../ui/format";
import { useNow } from "../../ui/useNow";
import { type Group, groupChats } from "./groups";
import css from "./paddockList.module.css";

const ACTIVITY = { running: "answering", waiting: "needs you" };

export function ChatList() {
  const chats = useServer((state) => state.chats);
  const projects = useServer((state) => state.projects);
  const isLoaded = useServer((state) => state.options !== null);
  const now = useNow(30_000) + useServer((state) => state.clockOffset);
  const groups = useMemo(() => groupChats(Object.values(chats), projects), [chats, projects]);
  return (
    <nav className={css.list} aria-label="Chats">
      {groups.length === 0 && (
        <p className={css.empty}>
          {isLoaded ? "No chats yet. Your first message starts one." : "Loading your chats…"}
        </p>
      )}
      {groups.map((group) => (
        <ProjectGroup key={group.project?.id ?? ""} group={group} now={now} />
      ))}
    </nav>
  );
}

function ProjectGroup({ group: { project, chats }, now }: { group: Group; now: number }) {
  const { view } = usePanel();
  const name = folderName(project?.path ?? null);
  return (
    <div>
      <div className={css.heading}>
        <h3 title={project ? `/${project.path}` : "Chats without a project"}>{name}</h3>
        <IconButton
          icon="plus"
          label={`Start a chat in ${name}`}
          onClick={() => startChat(view, project?.path ?? null)}
        />
      </div>
      <ul aria-label={name}>
        {chats.map((chat) => (
          <Row key={chat.id} chat={chat} now={now} />
        ))}
      </ul>
    </div>
  );
}

function Row({ chat, now }: { chat: Chat; now: number }) {
  const { view } = usePanel();
  const hasUnsent = useStore(outbox, ({ failed }) => failed[chat.id] !== undefined);
  const activity = chat.status === "idle" ? age(now - chat.updated_at) : ACTIVITY[chat.status];
  return (
    <li>
      <button
        type="button"
        className={css.row}
        aria-current={useChatId() === chat.id}
        title={chat.title}
        onClick={() => openChat(view, chat.id, "listed")}
      >
        <span className={css.title}>{chat.title}</span>
        <span className={css.activity} data-attention={hasUnsent || chat.status === "waiting"}>
          {hasUnsent ? "not sent" : activity}
        </span>
      </button>
    </li>
  );
}
