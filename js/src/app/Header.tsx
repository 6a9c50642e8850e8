import { chatLink } from "../client/page";
import { folderName } from "../state/folders";
import { useChatField, useChatId, useFolder, usePanel, useServer, useView } from "../state/hooks";
import { setTrust } from "../state/trust";
import { startChat } from "../state/view";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import { ActionMenu, type Option } from "../ui/Menu";
import css from "./paddockApp.module.css";

export function Header() {
  const { view } = usePanel();
  const chatId = useChatId();
  const title = useChatField("title");
  const folder = useFolder();
  const drawerOpen = useView((state) => state.drawerOpen);
  const othersWait = useServer(({ chats }) =>
    Object.values(chats).some(({ id, status }) => status === "waiting" && id !== chatId),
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
        <h2 title={title}>{title ?? "New chat"}</h2>
        {title && <span>{folderName(folder)}</span>}
      </div>
      <IconButton icon="plus" label="New chat" onClick={() => startChat(view)} />
      {title && <ActionMenu name="Chat menu" options={options} />}
    </div>
  );
}

function useChatOptions(): Option[] {
  const { view, host } = usePanel();
  const chatId = useChatId();
  const projectId = useChatField("project_id");
  const project = useServer((state) => state.projects[projectId ?? ""]);
  const options: Option[] = [
    { id: "link", label: "Copy link", choose: () => copyText(chatLink(chatId)) },
  ];
  if (host.openTab) {
    options.push({ id: "tab", label: "Open in a tab", choose: () => host.openTab?.(chatId) });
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
