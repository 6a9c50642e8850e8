import {
  ILabShell,
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { IDocumentWidgetOpener } from "@jupyterlab/docmanager";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import type { Host } from "../client/host";
import { isId } from "../client/ids";
import { LINK_PARAMETER, pageConfig } from "../client/page";
import { browserStorage, HAS_RUNNING_CHAT_KEY } from "../client/storage";
import { assistPlugin } from "./assist/commands";
import { addChangesTab } from "./changesCommand";
import { addFollow } from "./follow/commands";
import { labHost, OPEN, OPEN_TAB } from "./labHost";
import { shared } from "./load";
import { closeDeleted, linkEditors } from "./notebooks/editors";
import { notebookHost } from "./notebooks/focus";
import { NotebookLink } from "./notebooks/NotebookLink";
import { addToNotebooks } from "./notebooks/notebooks";
import { addCellStates } from "./notebooks/states/commands";
import { addVariants } from "./notebooks/variants/commands";
import { PanelWidget } from "./PanelWidget";
import { keepWidth } from "./sidebarWidth";

const PLUGIN_ID = "paddock-jupyter:panel";
const NEW_CHAT = "paddock:new-chat";
const CHAT_ARGUMENT = { args: { type: "object", properties: { chatId: { type: "string" } } } };

// Read as the module loads, before Lab rewrites the address.
const linked = new URLSearchParams(location.search).get(LINK_PARAMETER);

function activate(
  app: JupyterFrontEnd,
  labShell: ILabShell | null,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
  browser: IDefaultFileBrowser | null,
  notebooks: INotebookTracker | null,
  opener: IDocumentWidgetOpener | null,
  settings: ISettingRegistry | null,
  rendermime: IRenderMimeRegistry | null,
): void {
  let showCellStates: (() => void) | undefined;
  let follow: Host["follow"];
  // Each panel asks for its host when it is first opened.
  const host = (element?: HTMLElement) => {
    showCellStates?.();
    return {
      ...labHost(app, browser, element),
      ...(notebooks && notebookHost(notebooks, element)),
      follow,
    };
  };
  shared.paddockHostFor = host;

  const sidebar = addSidebar(app, restorer, host);
  addChangesTab(app, restorer, host);
  // This setting is in the page only if the server extension is running.
  if ("paddockOpenOnLoad" in pageConfig()) {
    const link = new NotebookLink(app.serviceManager.contents, (path) => closeDeleted(app, path));
    const showSidebar = () => show(app, sidebar, null).then(() => sidebar.load());
    if (notebooks) {
      addToNotebooks(app, link, notebooks, palette, showSidebar);
      const loadSettings = () => settings?.load(PLUGIN_ID);
      showCellStates = addCellStates(app, link, notebooks, palette, loadSettings);
      follow = addFollow(app, notebooks, palette, loadSettings);
      if (rendermime) addVariants(app, notebooks, rendermime, restorer, palette, showSidebar);
    }
    if (opener) linkEditors(app, opener, link);
  }
  for (const command of [OPEN, NEW_CHAT]) palette?.addItem({ command, category: "Paddock" });
  // Notebook 7 has no tabs.
  if (labShell) {
    addTab(app, restorer, host);
    palette?.addItem({ command: OPEN_TAB, category: "Paddock" });
  }
  if (linked !== null) void app.restored.then(() => followLink(app, linked));
  else if (pageConfig().paddockOpenOnLoad) void app.restored.then(() => app.commands.execute(OPEN));
}

function addSidebar(app: JupyterFrontEnd, restorer: ILayoutRestorer | null, host: () => Host) {
  const sidebar = new PanelWidget("sidebar", host);
  app.shell.add(sidebar, "right", { rank: 50 });
  restorer?.add(sidebar, sidebar.id);
  keepWidth(sidebar, app.restored);
  app.commands.addCommand(OPEN, {
    label: "Open Paddock",
    describedBy: CHAT_ARGUMENT,
    execute: ({ chatId }) => show(app, sidebar, chatId),
  });
  app.commands.addCommand(NEW_CHAT, {
    label: "New Paddock Chat",
    describedBy: { args: { type: "object", properties: {} } },
    execute: () => show(app, sidebar, null).then(() => sidebar.startChat()),
  });
  if (browserStorage.get(HAS_RUNNING_CHAT_KEY)) void app.restored.then(() => sidebar.load());
  return sidebar;
}

function addTab(app: JupyterFrontEnd, restorer: ILayoutRestorer | null, host: () => Host) {
  const tabs = new WidgetTracker<PanelWidget>({ namespace: "paddock" });
  const create = () => {
    const tab = new PanelWidget("tab", () => ({ ...host(), openTab: undefined }));
    tab.title.label = "Paddock";
    tab.title.closable = true;
    app.shell.add(tab, "main");
    void tabs.add(tab);
    return tab;
  };
  app.commands.addCommand(OPEN_TAB, {
    label: "Open Paddock in a Tab",
    describedBy: CHAT_ARGUMENT,
    execute: ({ chatId }) => show(app, tabs.find(() => true) ?? create(), chatId),
  });
  void restorer?.restore(tabs, { command: OPEN_TAB, name: () => "tab" });
}

async function show(app: JupyterFrontEnd, widget: PanelWidget, chatId: unknown): Promise<void> {
  const opening = typeof chatId === "string" && isId(chatId) && widget.openChat(chatId);
  app.shell.activateById(widget.id);
  widget.activate();
  await opening;
}

async function followLink(app: JupyterFrontEnd, chatId: string): Promise<void> {
  // Remove the parameter, or every reload would open this chat again.
  const address = new URL(location.href);
  address.searchParams.delete(LINK_PARAMETER);
  history.replaceState(history.state, "", address);
  await app.commands.execute(OPEN, { chatId });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: PLUGIN_ID,
  description: "Shows Paddock's chat panel in the sidebar and in a tab, and links it to notebooks.",
  autoStart: true,
  optional: [
    ILabShell,
    ILayoutRestorer,
    ICommandPalette,
    IDefaultFileBrowser,
    INotebookTracker,
    IDocumentWidgetOpener,
    ISettingRegistry,
    IRenderMimeRegistry,
  ],
  activate,
};

export default [plugin, assistPlugin];
