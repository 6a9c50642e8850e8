import { chatLink } from "../client/page";
import { folderName } from "../state/folders";
import { useChat, useFolder, usePanel, useServer, useView } from "../state/hooks";
import { setTrust } from "../state/trust";
import { startChat } from "../state/view";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import { ActionMenu, type Option } from "../ui/Menu";
import css from "./paddockApp.module.css";

export function Header() {
  const { view } = usePanel();
  const chat = useChat();
  const folder = useFolder();
  const drawerOpen = useView((state) => state.drawerOpen);
  const othersWait = useServer(({ chats }) =>
    Object.values(chats).some(({ id, status }) => status === "waiting" && id !== chat?.id),
  );
  const options = useChatOptions();
  return (
    <div className={css.header}>
      <span className={css.drawerButton} data-attention={othersWait || undefined}>
        <IconButton
          icon="list"
          label={othersWait ? "Chat list: a chat needs you" : "Chat list"}
          aria-expanded={drawerOpen}
          onClick={() => view.setState({ drawerOpen: !drawerOpen })}
        />
      </span>
      <div className={css.titles}>
        <h2 title={chat?.title}>{chat?.title ?? "New chat"}</h2>
        {chat && <span>{folderName(folder)}</span>}
      </div>
      <IconButton icon="plus" label="New chat" onClick={() => startChat(view)} />
      {chat && <ActionMenu name="Chat menu" options={options} />}
    </div>
  );
}

function useChatOptions(): Option[] {
  const { view, host } = usePanel();
  const chat = useChat();
  const project = useServer((state) => state.projects[chat?.project_id ?? ""]);
  if (!chat) return [];
  const options: Option[] = [
    { id: "link", label: "Copy link", choose: () => copyText(chatLink(chat.id)) },
  ];
  if (host.openTab) {
    options.push({ id: "tab", label: "Open in a tab", choose: () => host.openTab?.(chat.id) });
  }
  if (project) {
    options.push({
      id: "trust",
      label: project.trusted ? "Stop trusting this folder" : "Trust this folder",
      detail: "Its own hooks, settings and MCP servers load only with trust",
      choose: () => setTrust(view, project.path, !project.trusted),
    });
  }
  return options;
}
