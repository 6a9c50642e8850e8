// What one panel shows. That panel owns it.
import { createStore, type StoreApi } from "zustand";
import { shallow } from "zustand/shallow";
import type { MountOptions } from "../client/host";
import { newId } from "../client/ids";
import { inBrowser } from "../client/saved";
import type { Focus } from "../protocol/generated";
import { settingsFor } from "./choices";
import type { NewChatSettings } from "./outbox";

export type Question =
  | { kind: "revert"; messageId: string; isOwn: boolean }
  | { kind: "rewind"; stepId: string; isUndo?: boolean }
  | { kind: "clear" | "reset" | "promote" | "terminal" };

/** What is shown in the transcript's place. */
export type Sheet =
  | { kind: "changes"; turnId: string }
  | { kind: "review" }
  | { kind: "agent"; agentId: string }
  | { kind: "project"; projectId: string | null; page: ProjectPage }
  | { kind: "routine"; projectId: string | null; routineId: string | null };

export type ProjectPage = "Overview" | "Changelog" | "Routines";

export interface ViewState {
  /** Chosen before the chat begins, so that its engine can be warmed. */
  chatId: string;
  /** Where the id came from. Only one made here is sure to be free for a new chat. */
  source: "made" | "remembered" | "linked" | "listed";
  /** For a chat that has not begun: the user's pick, null for scratch, or undefined for none. */
  pickedFolder: string | null | undefined;
  settings: NewChatSettings;
  /** The message to scroll to. */
  target: { messageId: string; seq: number } | null;
  /** What the open dialog asks. */
  question: Question | null;
  sheet: Sheet | null;
  /** For a chat that has not begun: the branch of the worktree that it should get. */
  branch: string | null;
  foldersInView: string[];
  /** The notebook in the user's view. The next message carries it, unless it is dismissed. */
  focus: Focus | null;
  isFocusDismissed: boolean;
  /** A message from a button outside the panel, which waits for the server's greeting. */
  errand: { text: string; focus: Focus } | null;
  drawerOpen: boolean;
  /** Why the last command failed. */
  error: string | null;
  /** Rises whenever the composer should take the focus. */
  focusRequests: number;
}

export type View = StoreApi<ViewState>;

/** What begins anew with each chat. */
function fresh() {
  const nothing = { target: null, question: null, sheet: null, branch: null, error: null };
  return { ...nothing, settings: settingsFor(), pickedFolder: undefined, drawerOpen: false };
}

export function createView({ name, chatId, host }: MountOptions, signal: AbortSignal): View {
  const last = inBrowser.get<string>(`chat:${name}`) ?? inBrowser.get<string>("chat");
  const view = createStore<ViewState>(() => ({
    ...fresh(),
    chatId: chatId ?? (last || newId()),
    source: chatId ? "linked" : last ? "remembered" : "made",
    foldersInView: host.folders(),
    focus: host.focus?.() ?? null,
    isFocusDismissed: false,
    errand: null,
    focusRequests: 0,
  }));
  host.watchFocus?.(() => noteFocus(view, host.focus?.() ?? null), signal);
  const unwatch = host.watchFolders(() => view.setState({ foldersInView: host.folders() }));
  signal.addEventListener("abort", unwatch);
  return view;
}

export function noteFocus(view: View, focus: Focus | null): void {
  const before = view.getState().focus;
  if (shallow(before, focus)) return;
  view.setState(before?.path === focus?.path ? { focus } : { focus, isFocusDismissed: false });
}

/** `chatId` is null for a chat that has not begun, which must not be shared between panels. */
export function rememberChat(name: string, chatId: string | null): void {
  inBrowser.set(`chat:${name}`, chatId ?? "");
  inBrowser.set("chat", chatId);
}

export function openChat(view: View, chatId: string, source: "linked" | "listed"): void {
  view.setState({ ...fresh(), chatId, source });
}

export function startChat(view: View, folder?: string | null): void {
  view.setState({ ...fresh(), chatId: newId(), source: "made", pickedFolder: folder });
  requestFocus(view);
}

/** For a chat that was deleted. The user stays where they are, which may be in the list. */
export function leaveChat(view: View): void {
  const { drawerOpen } = view.getState();
  view.setState({ ...fresh(), chatId: newId(), source: "made", drawerOpen });
}

/** The id for a chat that has not begun. One from elsewhere may be taken under another root. */
export function freeChatId(view: View): string {
  if (view.getState().source !== "made") view.setState({ chatId: newId(), source: "made" });
  return view.getState().chatId;
}

export function requestFocus(view: View): void {
  view.setState(({ focusRequests }) => ({ focusRequests: focusRequests + 1 }));
}

export function closeSheet(view: View): void {
  view.setState({ sheet: null });
  requestFocus(view);
}
