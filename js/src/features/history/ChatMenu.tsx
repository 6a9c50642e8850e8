import { api } from "../../client/http";
import { chatLink } from "../../client/page";
import { clearContext, openProject, withErrorNotice } from "../../state/commands";
import {
  useCanChangeChat,
  useChatField,
  useChatId,
  useCommand,
  usePanel,
  useServer,
} from "../../state/hooks";
import { setTrust } from "../../state/trust";
import { copyText } from "../../ui/clipboard";
import { download } from "../../ui/download";
import { ActionMenu, type Option } from "../../ui/Menu";

export function ChatMenu() {
  const options = [...useContextOptions(), ...useSharingOptions(), ...useFolderOptions()];
  return <ActionMenu name="Chat menu" options={options} />;
}

function useContextOptions(): Option[] {
  const { view } = usePanel();
  const command = useCommand();
  const disabled = !useCanChangeChat();
  const reset = () => view.setState({ dialog: { kind: "reset" } });
  return [
    { id: "compact", label: "Compact context", disabled, choose: () => command(api.compact) },
    { id: "clear", label: "Clear context", disabled, choose: () => clearContext(view) },
    { id: "reset", label: "Reset…", disabled, choose: reset },
  ];
}

function useSharingOptions(): Option[] {
  const { view, host } = usePanel();
  const chatId = useChatId();
  const title = useChatField("title");
  const save = (format: "md" | "ipynb") => async () => {
    const content = await withErrorNotice(view, api.exported(chatId, format));
    if (content) download(`${title}.${format}`, content);
  };
  const inTerminal = () => view.setState({ dialog: { kind: "terminal" } });
  const options: Option[] = [
    { id: "md", label: "Export as Markdown", hasSeparator: true, choose: save("md") },
    { id: "ipynb", label: "Export as a notebook", choose: save("ipynb") },
    { id: "terminal", label: "Continue in a terminal…", choose: inTerminal },
    { id: "link", label: "Copy link", choose: () => copyText(chatLink(chatId)) },
  ];
  if (!host.openTab) return options;
  return [...options, { id: "tab", label: "Open in a tab", choose: () => host.openTab?.(chatId) }];
}

function useFolderOptions(): Option[] {
  const { view } = usePanel();
  const projectId = useChatField("project_id");
  const project = useServer((state) => state.projects[projectId ?? ""]);
  const disabled = !useCanChangeChat();
  if (!project) {
    const choose = () => view.setState({ dialog: { kind: "promote" } });
    return [{ id: "promote", label: "Promote to project…", hasSeparator: true, disabled, choose }];
  }
  const trust: Option = {
    id: "trust",
    label: project.trusted ? "Stop trusting this folder" : "Trust this folder",
    detail: "Its own hooks, settings and MCP servers load only with trust",
    choose: () => setTrust(view, project.path, !project.trusted),
  };
  const choose = () => openProject(view, project.path);
  return [{ id: "project", label: "Notes and routines", hasSeparator: true, choose }, trust];
}
