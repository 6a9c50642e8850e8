import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { DockPanel, type Widget } from "@lumino/widgets";
import { OPEN_TAB } from "../labHost";
import { isLocalNotebook } from "../notebooks/local";
import { CHAT_PANEL } from "./userActivity";
import { waitForKernel } from "./waitForKernel";

/** Opens notebooks and brings them to the front, without moving the focus or covering a chat. */
export class NotebookTabs {
  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly tracker: INotebookTracker,
  ) {}

  /** Notebook 7 has no tabs of its own, and would open a browser tab. */
  get canOpen(): boolean {
    return this.app.commands.hasCommand(OPEN_TAB);
  }

  /** Of several views of the notebook, this prefers one that is visible. */
  find(path: string): NotebookPanel | undefined {
    const views = this.tracker.filter(
      (panel) => isLocalNotebook(this.app, panel) && panel.context.localPath === path,
    );
    return views.find((panel) => panel.isVisible) ?? views[0];
  }

  /** Opens the notebook behind the tabs that the user sees. */
  async open(path: string): Promise<NotebookPanel> {
    const { commands } = this.app;
    const earlier = this.tracker.currentWidget;
    const ref = this.visibleTabs().find((tab) => !holdsChat(tab))?.id;
    const panel: NotebookPanel = await commands.execute("docmanager:open", {
      path,
      factory: "Notebook",
      options: { activate: false, ref },
      // The server may be starting the kernel right now, and Lab would start a second one.
      kernelPreference: { shouldStart: false },
    });
    waitForKernel(panel.sessionContext);
    // Lab makes a new notebook the target of its notebook commands, even while it is hidden.
    await new Promise((resolve) => setTimeout(resolve));
    if (earlier && !earlier.isDisposed && this.tracker.currentWidget === panel) {
      const { currentWidget } = this.app.shell;
      for (const widget of [panel, earlier, currentWidget]) if (widget) makeCurrent(widget);
    }
    return panel;
  }

  /**
   * Returns whether the notebook is now visible. With `mayMove`, a notebook that lies behind a chat
   * goes beside it.
   */
  reveal(panel: NotebookPanel, mayMove: boolean): boolean {
    if (panel.isVisible) return true;
    const dock = panel.parent;
    if (!(dock instanceof DockPanel)) return false;
    const bar = [...dock.tabBars()].find(({ titles }) => titles.includes(panel.title));
    const covered = bar?.currentTitle?.owner;
    if (covered && holdsChat(covered)) {
      if (!mayMove || dock.mode === "single-document") return false;
      dock.addWidget(panel, { mode: "split-left", ref: covered });
    } else if (covered?.node.contains(document.activeElement)) {
      return false;
    } else {
      dock.selectWidget(panel);
    }
    // Otherwise the Run menu would act on the tab that has just been covered.
    if (!this.app.shell.currentWidget?.node.contains(document.activeElement)) makeCurrent(panel);
    return true;
  }

  private visibleTabs(): Widget[] {
    const { shell } = this.app;
    const tabs = [shell.currentWidget, ...shell.widgets("main")];
    return tabs.filter((tab): tab is Widget => Boolean(tab?.isVisible));
  }
}

/** A chat in a notebook's output counts only while it is on screen. */
function holdsChat({ node }: Widget): boolean {
  return [...node.querySelectorAll(CHAT_PANEL)].some(isOnScreen);
}

export function isOnScreen(element: Element): boolean {
  const { top, bottom, width } = element.getBoundingClientRect();
  return width > 0 && bottom > 0 && top < innerHeight;
}

/** Lab's current widget is the last one that heard a focus event, and cannot be set otherwise. */
function makeCurrent({ node }: Widget): void {
  node.dispatchEvent(new FocusEvent("focus"));
  if (!node.contains(document.activeElement)) node.dispatchEvent(new FocusEvent("blur"));
}
