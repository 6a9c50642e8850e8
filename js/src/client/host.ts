import type { Focus } from "../protocol/generated";

/** A file whose size is known before it is read. */
export interface Incoming {
  name: string;
  size: number;
  read(): Promise<Blob>;
}

export interface DropListener {
  hover(isOver: boolean): void;
  drop(files: Promise<Incoming[]>): void;
}

/** What only JupyterLab can do for the panel. Where there is no such thing, a member is missing. */
export interface Host {
  /** The folders in the user's view, from the Jupyter root, the most telling first. */
  folders(): string[];
  /** Returns the function that ends the watch. */
  watchFolders(changed: () => void): () => void;
  /** The notebook in the user's view, if there is one. */
  focus?(): Focus | null;
  /** Ends when `signal` aborts. `changed` may be called when nothing has. */
  watchFocus?(changed: () => void, signal: AbortSignal): void;
  /** In the notebook that `focus` gives, below its active cell. */
  insertCell?(source: string, language: string): void;
  /** For when a file was saved, renamed or deleted in Lab. Ends when `signal` aborts. */
  watchFiles?(changed: () => void, signal: AbortSignal): void;
  /** Loads these files again where they are open and saved, and closes those that are gone. */
  reloadFiles?(paths: string[]): void;
  openPath?(path: string): Promise<void>;
  openTerminal?(command: string): Promise<void>;
  openTab?(chatId: string): void;
  /** For files that are dragged from Lab's file browser. Ends when `signal` aborts. */
  watchDrops?(target: HTMLElement, listener: DropListener, signal: AbortSignal): void;
  /** Offers to open the chat. Returns the function that takes the notification back. */
  notify?(message: string, chatId: string, needsUser: boolean): () => void;
}

export interface MountOptions {
  /** Tells this panel from the others, so that each remembers its own chat. */
  name: string;
  inline: boolean;
  host: Host;
  chatId?: string;
}

export interface MountedPanel {
  openChat(chatId: string, at?: { messageId: string; seq: number }): void;
  /** Puts the notebook in view on the next message. With `text`, that is sent at once. */
  askAboutFocus(text?: string): void;
  startChat(): void;
  focus(): void;
  unmount(): void;
}

export type Mount = (element: HTMLElement, options: MountOptions) => MountedPanel;
