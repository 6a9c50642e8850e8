import {
  ILabShell,
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { INotebookTracker } from "@jupyterlab/notebook";
import type { Host } from "../client/host";
import { isId } from "../client/ids";
import { LINK_PARAMETER, pageConfig } from "../client/page";
import { AWAITS_NEWS, inBrowser } from "../client/saved";
import { labHost, OPEN, OPEN_TAB } from "./labHost";
import { shared } from "./load";
import { notebookHost } from "./notebooks/focus";
import { addToNotebooks } from "./notebooks/notebooks";
import { PanelWidget } from "./PanelWidget";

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
): void {
  const host = (element?: HTMLElement) => ({
    ...labHost(app, browser, element),
    ...(notebooks && notebookHost(notebooks, element)),
  });
  shared.paddockHostFor = host;

  const sidebar = addSidebar(app, restorer, host);
  // The server extension always writes this setting into the page.
  if (notebooks && "paddockOpenOnLoad" in pageConfig()) {
    addToNotebooks(app, notebooks, palette, () =>
      show(app, sidebar, null).then(() => sidebar.load()),
    );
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
  if (inBrowser.get(AWAITS_NEWS)) void app.restored.then(() => sidebar.load());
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
  // Left in the address, it would bring this chat back at each reload.
  const address = new URL(location.href);
  address.searchParams.delete(LINK_PARAMETER);
  history.replaceState(history.state, "", address);
  await app.commands.execute(OPEN, { chatId });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "paddock-jupyter:panel",
  description: "Shows Paddock's chat panel in the sidebar and in a tab, and links it to notebooks.",
  autoStart: true,
  optional: [ILabShell, ILayoutRestorer, ICommandPalette, IDefaultFileBrowser, INotebookTracker],
  activate,
};

export default plugin;
