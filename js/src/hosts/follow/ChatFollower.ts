import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { Follower, FollowOffer, FollowOptions } from "../../client/follow";
import { serverUrl } from "../../client/page";
import type { Working } from "../../protocol/generated";
import { savedId } from "../notebooks/cells";
import { joinKernel } from "../notebooks/kernel";
import { CellScroller } from "./CellScroller";
import { isOnScreen, NotebookTabs } from "./NotebookTabs";
import { hasWorkedSince, isWorking, noteWork } from "./userActivity";

const TICK_MS = 100;
// After a turn, its last cell may still grow as pictures load and maths is drawn.
const TICKS_AFTER_TURN = 15;
const MAX_OPENED_PER_TURN = 5;

// The notebooks that have been open during each chat's work. If one is closed, it stays closed.
const openedByChat = new Map<string, Set<string>>();
// Of two chats that are on screen and at work, only this one moves the view.
let leader: ChatFollower | null = null;

/**
 * Keeps one chat's work in view. Cells arrive, grow and get drawn at times that nothing announces,
 * so while there is work to show, it compares the view with the latest work ten times a second.
 */
export class ChatFollower implements Follower {
  private readonly tabs: NotebookTabs;
  private readonly opened: Set<string>;
  /** The latest work in each notebook that this turn has yet to open. */
  private readonly unopened = new Map<string, Working>();
  /** The notebooks that this turn opened. */
  private ownPanels: NotebookPanel[] = [];
  /** Those that the user has not seen yet, so that they may still be moved beside the chat. */
  private readonly unrevealed = new WeakSet<NotebookPanel>();
  private work: Working | null = null;
  private scroller: CellScroller | null = null;
  private offered = "null";
  /** When the user last turned to the chat. Any work of theirs since then stops the following. */
  private askedAt: number | null = null;
  private awaitsTurn = false;
  private isRunning = false;
  private isOpening = false;
  private wasResumed = false;
  private ticksLeft = 0;
  private timer = 0;

  constructor(
    private readonly app: JupyterFrontEnd,
    tracker: INotebookTracker,
    private readonly isOn: () => boolean,
    private readonly options: FollowOptions,
  ) {
    this.tabs = new NotebookTabs(app, tracker);
    this.opened = openedByChat.get(options.chatId) ?? new Set();
    openedByChat.set(options.chatId, this.opened);
    options.signal.addEventListener("abort", () => this.stop());
  }

  messageSent(): void {
    this.askedAt = performance.now();
    this.scroller = null;
    leader = this;
    this.awaitsTurn = !this.isRunning;
    if (this.awaitsTurn) this.forgetWork();
  }

  turnStarted(wasQueued: boolean): void {
    this.isRunning = true;
    this.ownPanels = [];
    this.forgetWork();
    // A message from elsewhere, such as a program, counts as asking only if the user is not busy.
    if (!this.awaitsTurn && !wasQueued && !isWorking()) this.askedAt = performance.now();
    this.awaitsTurn = false;
  }

  turnEnded(): void {
    this.isRunning = false;
    for (const { context, sessionContext } of this.ownPanels) {
      if (!context.isDisposed && sessionContext.hasNoKernel) joinKernel(context).catch(warn);
    }
    if (this.work) this.start();
  }

  show(work: Working): void {
    this.work = work;
    this.unopened.set(work.path, work);
    this.start();
  }

  resume(): void {
    if (!this.work) return;
    this.askedAt = performance.now();
    this.scroller = null;
    this.wasResumed = true;
    leader = this;
    this.opened.delete(this.work.path);
    this.show(this.work);
  }

  private get isPaused(): boolean {
    return this.askedAt === null || hasWorkedSince(this.askedAt);
  }

  private start(): void {
    this.ticksLeft = TICKS_AFTER_TURN;
    this.timer ||= window.setInterval(() => this.tick(), TICK_MS);
    this.tick();
  }

  private stop(): void {
    clearInterval(this.timer);
    this.timer = 0;
    this.scroller = null;
    this.unopened.clear();
    if (leader === this) leader = null;
  }

  private forgetWork(): void {
    this.work = null;
    this.offer(null);
  }

  private tick(): void {
    // A browser tab in the background catches up when the user comes back to it.
    if (document.hidden || this.isOpening) return;
    const { work } = this;
    let isSettled = true;
    if (work && this.isOn() && isOnScreen(this.options.element)) {
      this.openNext();
      if (this.isOpening) return;
      isSettled = this.bringIntoView(work);
    } else {
      this.offer(null);
      if (leader === this && work) leader = null;
    }
    if (!this.isRunning && isSettled && --this.ticksLeft <= 0) this.stop();
  }

  private openNext(): void {
    for (const [path, { action }] of this.unopened) {
      // Lab would put a blank cell into an empty notebook, above those that the agent then adds.
      if (action === "create" && this.isRunning && !this.wasResumed) continue;
      this.unopened.delete(path);
      const isNew = !this.opened.has(path) && !this.tabs.find(path);
      this.opened.add(path);
      const hasRoom = this.ownPanels.length < MAX_OPENED_PER_TURN || this.wasResumed;
      if (isNew && hasRoom && this.tabs.canOpen) {
        void this.open(path);
        return;
      }
    }
  }

  private async open(path: string): Promise<void> {
    this.isOpening = true;
    try {
      const panel = await this.tabs.open(path);
      this.ownPanels.push(panel);
      this.unrevealed.add(panel);
    } catch (error) {
      warn(error);
      if (this.work?.path === path) this.forgetWork();
    } finally {
      this.isOpening = false;
    }
  }

  /** Returns false while the notebook is still loading or scrolling. */
  private bringIntoView(work: Working): boolean {
    const { chatId, element } = this.options;
    const panel = this.tabs.find(work.path);
    const isAsked = this.wasResumed;
    this.wasResumed = false;
    if (!panel?.isVisible || panel.content !== this.scroller?.notebook) this.scroller = null;
    if (this.scroller?.wasScrolledByOthers()) noteWork();
    if (!this.isPaused) leader ??= this;
    const isLeading = !this.isPaused && leader === this;

    // Scrolling the notebook that holds this chat would take the chat out of view.
    if (panel && isLeading && !panel.node.contains(element)) {
      if (this.tabs.reveal(panel, this.unrevealed.delete(panel) || isAsked)) {
        this.offer(null);
        return this.scroll(panel, work);
      }
    }
    this.scroller = null;
    if (panel && isAsked) {
      // There is no room for both, and the user has chosen the notebook.
      this.app.shell.activateById(panel.id);
      void panel.content.scrollToItem(Math.max(0, indexOf(panel, work)), "center").catch(warn);
    }
    const isAboutToOpen = this.unopened.has(work.path) && this.tabs.canOpen;
    const isShownElsewhere = !this.isPaused && !isLeading && leader?.options.chatId === chatId;
    const isOver = !this.isRunning && panel?.isVisible;
    if (isAboutToOpen || isShownElsewhere || isOver) this.offer(null);
    else this.offer(this.offerFor(work, panel));
    return true;
  }

  private scroll(panel: NotebookPanel, work: Working): boolean {
    if (!panel.context.isReady || !panel.isRevealed) return false;
    const index = indexOf(panel, work);
    this.scroller ??= new CellScroller(panel.content);
    return index < 0 || this.scroller.moveTo(index, work.action === "run" ? "bottom" : "top");
  }

  private offerFor({ path, number }: Working, panel: NotebookPanel | undefined): FollowOffer {
    const offer = { path, number, isRunning: this.isRunning };
    if (panel || this.tabs.canOpen) return offer;
    const encoded = path.split("/").map(encodeURIComponent).join("/");
    return { ...offer, url: serverUrl(`notebooks/${encoded}`) };
  }

  private offer(offer: FollowOffer | null): void {
    const text = JSON.stringify(offer);
    if (text !== this.offered) this.options.offer(offer);
    this.offered = text;
  }
}

/** Returns -1 if the work names no cell, or if the cell has not reached this tab yet. */
function indexOf({ context: { model } }: NotebookPanel, { cell_id, number }: Working): number {
  const ids = [...model.cells].map((cell) => savedId(model, cell));
  return ids[0] === undefined ? (number ?? 0) - 1 : ids.indexOf(cell_id ?? undefined);
}

function warn(error: unknown): void {
  console.warn("Paddock could not follow the agent:", error);
}
