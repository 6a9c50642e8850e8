import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { IDocumentWidget } from "@jupyterlab/docregistry";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { Host } from "../client/host";

export const OPEN = "paddock:open";
export const OPEN_TAB = "paddock:open-tab";
export const OPEN_CHANGES = "paddock:open-changes";
export const COMPARE_VARIANTS = "paddock:compare-variants";

// Toasts cover the sidebar's composer, so they close soon. Lab's notification list keeps them.
const TOAST_MS = 5000;

/**
 * For an inline panel, pass its `element`: the notebook that contains it counts as the open one.
 */
export function labHost(
  app: JupyterFrontEnd,
  browser: IDefaultFileBrowser | null,
  element?: HTMLElement,
): Host {
  const { commands, shell, serviceManager } = app;

  const documentFolder = () => {
    const holder = element && [...shell.widgets("main")].find(({ node }) => node.contains(element));
    const widget = (holder ?? shell.currentWidget) as Partial<IDocumentWidget> | null;
    const path = widget?.context?.path;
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
      // A widget renders before it is attached to its notebook, so check again once it has a size.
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
      if (type === "directory") await commands.execute("filebrowser:go-to-path", { path });
      else await (await import("./openDocument")).openDocument(app, path);
    },
    showCell: async (cell) => (await import("./notebooks/evidence/showCell")).showCell(app, cell),
    compareVariants: (id) => commands.execute(COMPARE_VARIANTS, { id }),
    openChanges: (target) => commands.execute(OPEN_CHANGES, { ...target }),
    watchFiles(changed, signal) {
      serviceManager.contents.fileChanged.connect(changed);
      signal.addEventListener("abort", () =>
        serviceManager.contents.fileChanged.disconnect(changed),
      );
    },
    refreshFileBrowser: () => void browser?.model.refresh(),
    watchDrops: async (...parts) =>
      (await import("./labDrops")).watchDrops(serviceManager.contents, ...parts),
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
