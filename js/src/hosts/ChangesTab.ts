import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { WidgetTracker } from "@jupyterlab/apputils";
import type { Message } from "@lumino/messaging";
import { SplitPanel, Widget } from "@lumino/widgets";
import type { ChangesTarget, Host, MountedPanel } from "../client/host";
import { isId } from "../client/ids";
import { chatIcon } from "./icons";
import { OPEN, OPEN_TAB } from "./labHost";
import { loadPanel } from "./load";

/** There is one tab for a turn's changes and one for the review. Returns whether it could open. */
export function showChanges(
  app: JupyterFrontEnd,
  tabs: WidgetTracker<ChangesTab>,
  host: () => Host,
  { chatId, turnId, folder }: Record<string, unknown>,
): boolean {
  if (typeof chatId !== "string" || !isId(chatId)) return false;
  const target = {
    chatId,
    turnId: typeof turnId === "string" && isId(turnId) ? turnId : undefined,
    folder: typeof folder === "string" ? folder : null,
  };
  let tab = tabs.find((one) => one.id === idFor(target));
  if (tab) {
    tab.setTarget(target);
    void tabs.save(tab);
  } else {
    const openChat = (id: string) => void app.commands.execute(OPEN, { chatId: id });
    tab = new ChangesTab(target, () => ({ ...host(), openChat }));
    // Notebook 7 has room for only one widget in its main area.
    app.shell.add(tab, app.commands.hasCommand(OPEN_TAB) ? "main" : "down");
    // Its older versions have no area below that, and ignore the request.
    if (!tab.parent) {
      tab.dispose();
      return false;
    }
    void tabs.add(tab);
  }
  app.shell.activateById(tab.id);
  tab.activate();
  if (!app.commands.hasCommand(OPEN_TAB)) makeRoomBelow(tab);
  return true;
}

/** Notebook 7 gives its lower area a quarter of the page, which shows only a few lines of a diff. */
function makeRoomBelow(tab: Widget): void {
  let split = tab.parent;
  while (split && !(split instanceof SplitPanel)) split = split.parent;
  if (!(split instanceof SplitPanel) || split.orientation !== "vertical") return;
  const [above = 0, below = 1] = split.relativeSizes();
  if (below < above) split.setRelativeSizes([1, 1]);
}

function idFor({ turnId }: ChangesTarget): string {
  return turnId ? "paddock-changes" : "paddock-review";
}

/** A tab that Lab restores in the background loads nothing until it is shown. */
export class ChangesTab extends Widget {
  private page: Promise<MountedPanel | null> | null = null;

  constructor(
    public target: ChangesTarget,
    private readonly host: () => Host,
  ) {
    super();
    this.id = idFor(target);
    const label = target.turnId ? "Changes" : "Review";
    Object.assign(this.title, { label, icon: chatIcon, closable: true });
    this.node.tabIndex = -1;
    this.node.style.background = "var(--jp-layout-color1)";
  }

  setTarget(target: ChangesTarget): void {
    if (JSON.stringify(target) === JSON.stringify(this.target)) return;
    this.target = target;
    this.unload();
    this.onAfterShow();
  }

  override dispose(): void {
    this.unload();
    super.dispose();
  }

  protected override onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    this.dispose();
  }

  protected override onAfterAttach(): void {
    this.onAfterShow();
  }

  protected override onAfterShow(): void {
    queueMicrotask(() => {
      if (!this.isVisible) return;
      const { id: name, target: changes } = this;
      const options = { name, inline: false, chatId: changes.chatId, changes };
      this.page ??= loadPanel(this.node, { ...options, host: this.host() });
    });
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }

  private unload(): void {
    void this.page?.then((page) => page?.unmount());
    this.page = null;
  }
}
