import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import type { Host, MountedPanel } from "../client/host";
import { chatIcon } from "./icons";
import { loadPanel } from "./load";

/** An empty shell until it is first shown, so that a Lab that never opens it loads nothing. */
export class PanelWidget extends Widget {
  private panel: Promise<MountedPanel | null> | null = null;

  constructor(
    private readonly place: "sidebar" | "tab",
    private readonly host: () => Host,
  ) {
    super();
    this.id = `paddock-${place}`;
    this.title.icon = chatIcon;
    this.title.caption = "Paddock";
    this.node.style.background = "var(--jp-layout-color1)";
  }

  async openChat(chatId: string): Promise<void> {
    (await this.load(chatId))?.openChat(chatId);
  }

  async startChat(): Promise<void> {
    (await this.load())?.startChat();
  }

  override dispose(): void {
    void this.panel?.then((panel) => panel?.unmount());
    super.dispose();
  }

  protected override onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    if (this.place === "tab") this.dispose();
  }

  protected override onAfterAttach(): void {
    this.onAfterShow();
  }

  protected override onAfterShow(): void {
    // Lab attaches a sidebar's widget as visible, and hides it straight afterwards.
    queueMicrotask(() => {
      if (this.isVisible) void this.load();
    });
  }

  protected override onActivateRequest(): void {
    void this.load().then((panel) => panel?.focus());
  }

  load(chatId?: string): Promise<MountedPanel | null> {
    const options = { name: this.place, inline: false, chatId };
    this.panel ??= loadPanel(this.node, { ...options, host: this.host() });
    return this.panel;
  }
}
