import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { IDocumentWidget } from "@jupyterlab/docregistry";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { Host } from "../client/host";
import { watchDrops } from "./labDrops";

export const OPEN = "paddock:open";
export const OPEN_TAB = "paddock:open-tab";

// Lab's toasts lie over the sidebar's composer. The notification stays in Lab's own list.
const TOAST_MS = 5000;

/** `element` is an inline panel's, whose own notebook counts as the open one. */
export function labHost(
  app: JupyterFrontEnd,
  browser: IDefaultFileBrowser | null,
  element?: HTMLElement,
): Host {
  const { commands, shell, serviceManager } = app;

  const documentFolder = () => {
    const holder = element && [...shell.widgets("main")].find(({ node }) => node.contains(element));
    const path = ((holder ?? shell.currentWidget) as Partial<IDocumentWidget> | null)?.context
      ?.path;
    if (path === undefined) return undefined;
    return serviceManager.contents.localPath(path).split("/").slice(0, -1).join("/");
  };
  const browserFolder = () =>
    browser ? serviceManager.contents.localPath(browser.model.path) : undefined;

  const openTerminal = async (command: string) => {
    const terminal = await serviceManager.terminals.startNew();
    terminal.send({ type: "stdin", content: [`${command}\r`] });
    await commands.execute("terminal:open", { name: terminal.name });
  };

  return {
    folders: () => [documentFolder(), browserFolder()].filter((path) => path !== undefined),
    watchFolders(changed) {
      shell.currentChanged?.connect(changed);
      browser?.model.pathChanged.connect(changed);
      // A widget is drawn before it is put in its notebook.
      const attached = new ResizeObserver(changed);
      if (element) attached.observe(element);
      return () => {
        shell.currentChanged?.disconnect(changed);
        browser?.model.pathChanged.disconnect(changed);
        attached.disconnect();
      };
    },
    async openPath(path) {
      const { type } = await serviceManager.contents.get(path, { content: false });
      const command = type === "directory" ? "filebrowser:go-to-path" : "docmanager:open";
      await commands.execute(command, { path });
    },
    watchFiles(changed, signal) {
      serviceManager.contents.fileChanged.connect(changed);
      signal.addEventListener("abort", () =>
        serviceManager.contents.fileChanged.disconnect(changed),
      );
    },
    reloadFiles(paths) {
      for (const widget of shell.widgets("main") as Iterable<Partial<IDocumentWidget>>) {
        const { context } = widget;
        if (!context || context.model.dirty || !paths.includes(context.localPath)) continue;
        serviceManager.contents.get(context.path, { content: false }).then(
          // The server tells an open notebook itself, which then keeps its undo history.
          ({ type }) => (type === "notebook" ? undefined : context.revert()),
          (error) => error.response?.status === 404 && widget.close?.(),
        );
      }
      void browser?.model.refresh();
    },
    watchDrops: (...parts) => watchDrops(serviceManager.contents, ...parts),
    notify(message, chatId, needsUser) {
      const open = { label: "Open", callback: () => void commands.execute(OPEN, { chatId }) };
      const options = { autoClose: TOAST_MS, actions: [open] };
      const id = Notification.emit(message, needsUser ? "warning" : "default", options);
      return () => Notification.dismiss(id);
    },
    openTerminal: serviceManager.terminals.isAvailable() ? openTerminal : undefined,
    openTab: commands.hasCommand(OPEN_TAB)
      ? (chatId) => void commands.execute(OPEN_TAB, { chatId })
      : undefined,
  };
}
