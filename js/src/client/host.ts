import type { Focus } from "../protocol/generated";
import type { CellAddress, LineAddress } from "./evidence";
import type { Follower, FollowOptions } from "./follow";

/** A file whose size is known before it is read. */
export interface IncomingFile {
  name: string;
  size: number;
  read(): Promise<Blob>;
}

export interface DropListener {
  hover(isOver: boolean): void;
  drop(files: Promise<IncomingFile[]>): void;
}

/** A turn's changes or, with no `turnId`, the review. `folder` serves a chat that has not begun. */
export interface ChangesTarget {
  chatId: string;
  turnId?: string;
  folder: string | null;
}

/** What only JupyterLab can do for the panel. A host omits the methods that it cannot support. */
export interface Host {
  /** The folders that the user has open, relative to the Jupyter root, most relevant first. */
  folders(): string[];
  /** Returns the function that ends the watch. */
  watchFolders(changed: () => void): () => void;
  /** The notebook in the user's view, if there is one. */
  focus?(): Focus | null;
  /** Watches the active notebook until `signal` aborts. `changed` may fire without a change. */
  watchFocus?(changed: () => void, signal: AbortSignal): void;
  /** Keeps the notebook and the cell that a chat's agent works on in view. */
  follow?(options: FollowOptions): Promise<Follower>;
  /** Inserts a cell below the active cell of the notebook that `focus` returns. */
  insertCell?(source: string, language: string): void;
  /** Calls `changed` when Lab saves, renames or deletes a file, until `signal` aborts. */
  watchFiles?(changed: () => void, signal: AbortSignal): void;
  /** Call this after changing files. The server itself updates the ones that are open. */
  refreshFileBrowser?(): void;
  openPath?(path: string): Promise<void>;
  /** Opens the notebook at that cell, or the text file at that line. */
  showCell?(place: CellAddress | LineAddress): Promise<void>;
  /** Shows a notebook beside its variants. */
  compareVariants?(groupId: string): Promise<void>;
  openTerminal?(command: string): Promise<void>;
  openTab?(chatId: string): void;
  /** Shows the changes in a tab of their own. Resolves to false if there is no place for one. */
  openChanges?(target: ChangesTarget): Promise<boolean>;
  /** Shows the chat in the sidebar. Only the tab with the changes has this. */
  openChat?(chatId: string): void;
  /** Reports files dragged from Lab's file browser onto `target`, until `signal` aborts. */
  watchDrops?(target: HTMLElement, listener: DropListener, signal: AbortSignal): void;
  /** Shows a notification that can open the chat. Returns a function that dismisses it. */
  notify?(message: string, chatId: string, needsUser: boolean): () => void;
}

export interface MountOptions {
  /** Identifies this panel, so that each panel remembers its own chat. */
  name: string;
  /** For an inline panel: its notebook, whose last chat it opens if it has none of its own. */
  notebook?: string;
  inline: boolean;
  host: Host;
  chatId?: string;
  /** With this, the panel shows only those changes. */
  changes?: ChangesTarget;
}

export interface MountedPanel {
  openChat(chatId: string, at?: { messageId: string; seq: number }): void;
  /** Attaches the active notebook to the next message. If `text` is given, sends it at once. */
  askAboutFocus(text?: string): void;
  /** Opens the dialog that starts a variant of the notebook. */
  tryVariant(path: string): void;
  startChat(): void;
  focus(): void;
  unmount(): void;
}

export type Mount = (element: HTMLElement, options: MountOptions) => MountedPanel;
