// What one panel shows. That panel owns it.
import { createStore, type StoreApi } from "zustand";
import type { MountOptions } from "../client/host";
import { newId } from "../client/ids";
import { inBrowser } from "../client/saved";

export interface ViewState {
  /** Chosen before the chat begins, so that its engine can be warmed. */
  chatId: string;
  /** Where the id came from. Only one made here is sure to be free for a new chat. */
  source: "made" | "remembered" | "linked" | "listed";
  /** For a chat that has not begun: the user's pick, null for scratch, or undefined for none. */
  pickedFolder: string | null | undefined;
  model: string | null;
  dontAsk: boolean;
  foldersInView: string[];
  drawerOpen: boolean;
  /** Why the last command failed. */
  error: string | null;
  /** Rises whenever the composer should take the focus. */
  focusRequests: number;
}

export type View = StoreApi<ViewState>;

const FRESH = { pickedFolder: undefined, dontAsk: false, drawerOpen: false };

export function createView({ name, chatId, host }: MountOptions, signal: AbortSignal): View {
  const last = inBrowser.get<string>(`chat:${name}`) ?? inBrowser.get<string>("chat");
  const view = createStore<ViewState>(() => ({
    ...FRESH,
    chatId: chatId ?? (last || newId()),
    source: chatId ? "linked" : last ? "remembered" : "made",
    model: inBrowser.get<string>("model"),
    foldersInView: host.folders(),
    error: null,
    focusRequests: 0,
  }));
  const unwatch = host.watchFolders(() => view.setState({ foldersInView: host.folders() }));
  signal.addEventListener("abort", unwatch);
  return view;
}

/** `chatId` is null for a chat that has not begun, which must not be shared between panels. */
export function rememberChat(name: string, chatId: string | null): void {
  inBrowser.set(`chat:${name}`, chatId ?? "");
  inBrowser.set("chat", chatId);
}

export function openChat(view: View, chatId: string, source: "linked" | "listed"): void {
  view.setState({ ...FRESH, chatId, source, error: null });
}

export function startChat(view: View, folder?: string | null): void {
  view.setState({ ...FRESH, chatId: newId(), source: "made", pickedFolder: folder, error: null });
  requestFocus(view);
}

/** The id for a chat that has not begun. One from elsewhere may be taken under another root. */
export function freeChatId(view: View): string {
  if (view.getState().source !== "made") view.setState({ chatId: newId(), source: "made" });
  return view.getState().chatId;
}

export function requestFocus(view: View): void {
  view.setState(({ focusRequests }) => ({ focusRequests: focusRequests + 1 }));
}
