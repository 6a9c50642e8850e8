import { LabIcon } from "@jupyterlab/ui-components";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import type { Host, MountedPanel } from "../client/host";
import { loadPanel } from "./load";

const icon = new LabIcon({
  name: "paddock:chat",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="M4 3h16a2 2 0 0 1 2 2v11a2 2 0 0
      1-2 2H9l-5 4v-4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zm2 4.6 2.9 2.9L6 13.4l1.3 1.3 4.2-4.2-4.2-4.2z
      M12.5 12.7v1.8H18v-1.8z"/>
  </svg>`,
});

/** An empty shell until it is first shown, so that a Lab that never opens it loads nothing. */
export class PanelWidget extends Widget {
  private panel: Promise<MountedPanel | null> | null = null;

  constructor(
    private readonly place: "sidebar" | "tab",
    private readonly host: () => Host,
  ) {
    super();
    this.id = `paddock-${place}`;
    this.title.icon = icon;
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
    queueMicrotask(() => this.isVisible && void this.load());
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
