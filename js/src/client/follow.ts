// What passes between a panel and the host that keeps the agent's work in view.
import type { Working } from "../protocol/generated";

/** Where the agent works, while the host is not showing it. */
export interface FollowOffer {
  path: string;
  number: number | null;
  isRunning: boolean;
  /** Set if the notebook can only open in another browser tab, as in Notebook 7. */
  url?: string;
}

export interface FollowOptions {
  chatId: string;
  /** An element of the panel. The chat is followed only while the panel is on screen. */
  element: HTMLElement;
  offer(offer: FollowOffer | null): void;
  signal: AbortSignal;
}

/** Follows one chat for one panel. */
export interface Follower {
  /** The user sent a message from this page, and so has turned back to the chat. */
  messageSent(): void;
  /** `wasQueued` says that the turn's message was sent some time before the turn began. */
  turnStarted(wasQueued: boolean): void;
  turnEnded(): void;
  show(work: Working): void;
  /** The user took up the offer. */
  resume(): void;
}
