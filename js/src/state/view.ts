// The state of a single panel: which chat it shows, and what is open in it.
import { createStore, type StoreApi } from "zustand";
import { shallow } from "zustand/shallow";
import type { MountOptions } from "../client/host";
import { newId } from "../client/ids";
import { browserStorage } from "../client/storage";
import type { Focus } from "../protocol/generated";
import { settingsFor } from "./newChatSettings";
import type { NewChatSettings } from "./outbox";

export type DialogState =
  | { kind: "revert"; messageId: string; isOwn: boolean }
  | { kind: "rewind"; stepId: string; isUndo?: boolean }
  | { kind: "variant"; path?: string; messageId?: string }
  | { kind: "clear" | "reset" | "promote" | "terminal" };

/** A page that is shown in place of the transcript. */
export type Sheet =
  | { kind: "changes"; turnId: string }
  | { kind: "review" }
  | { kind: "agent"; agentId: string }
  | { kind: "project"; projectId: string | null; page: ProjectPage }
  | { kind: "routine"; projectId: string | null; routineId: string | null };

export type ProjectPage = "Overview" | "Changelog" | "Routines";

export interface ViewState {
  /** Chosen before the chat starts, so that its engine can be warmed. */
  chatId: string;
  /** Where the id came from. Only an id made by this panel is sure to be unused. */
  source: "made" | "remembered" | "linked" | "listed";
  /** The folder picked for a new chat: null for scratch, or undefined if none was picked. */
  pickedFolder: string | null | undefined;
  settings: NewChatSettings;
  /** The message to scroll to. */
  target: { messageId: string; seq: number } | null;
  /** The confirmation dialog that is open, if any. */
  dialog: DialogState | null;
  sheet: Sheet | null;
  /** For a chat that has not started: the branch of the worktree that it should get. */
  branch: string | null;
  foldersInView: string[];
  /** The notebook in the user's view. The next message carries it, unless it is dismissed. */
  focus: Focus | null;
  isFocusDismissed: boolean;
  /** A message from a button outside the panel. It is sent once the server has connected. */
  pendingPrompt: { text: string; focus: Focus } | null;
  drawerOpen: boolean;
  /** Why the last command failed. */
  error: string | null;
  /** Incremented whenever the composer should take the focus. */
  focusRequests: number;
}

export type View = StoreApi<ViewState>;

const mountedViews = new Set<View>();

/** The state that is reset whenever the panel switches to another chat. */
function initialChatState() {
  return {
    target: null,
    dialog: null,
    sheet: null,
    branch: null,
    error: null,
    settings: settingsFor(),
    pickedFolder: undefined,
    drawerOpen: false,
  };
}

/** Where the last chat is kept for a new panel: one for each notebook, and one for Lab's own. */
function sharedChatKey(notebook: string | undefined): string {
  return notebook === undefined ? "chat" : `notebook-chat:${notebook}`;
}

function initialChat({
  name,
  notebook,
  chatId,
}: MountOptions): Pick<ViewState, "chatId" | "source"> {
  if (chatId) return { chatId, source: "linked" };
  const lastId =
    browserStorage.get<string>(`chat:${name}`) ??
    browserStorage.get<string>(sharedChatKey(notebook));
  if (lastId) return { chatId: lastId, source: "remembered" };
  return { chatId: newId(), source: "made" };
}

export function createView(options: MountOptions, signal: AbortSignal): View {
  const { host } = options;
  const view = createStore<ViewState>(() => ({
    ...initialChatState(),
    ...initialChat(options),
    foldersInView: host.folders(),
    focus: host.focus?.() ?? null,
    isFocusDismissed: false,
    pendingPrompt: null,
    focusRequests: 0,
  }));
  host.watchFocus?.(() => setNotebookFocus(view, host.focus?.() ?? null), signal);
  const unwatch = host.watchFolders(() => view.setState({ foldersInView: host.folders() }));
  signal.addEventListener("abort", unwatch);
  mountedViews.add(view);
  signal.addEventListener("abort", () => mountedViews.delete(view));
  return view;
}

/**
 * Lets `view` begin its chat with the settings that another panel shows for that chat, until
 * `signal` aborts. If no panel shows it any more, `view` gets a new chat of its own.
 */
export function followNewChat(view: View, folder: string | null, signal: AbortSignal): void {
  const { chatId } = view.getState();
  const leader = [...mountedViews].find((one) => one !== view && one.getState().chatId === chatId);
  if (!leader) {
    startChat(view, folder);
    return;
  }
  view.setState({ source: "made", pickedFolder: folder });
  const copy = ({ chatId: shown, settings, branch }: ViewState) => {
    if (shown === chatId) view.setState({ settings, branch });
  };
  copy(leader.getState());
  signal.addEventListener("abort", leader.subscribe(copy));
}

export function setNotebookFocus(view: View, focus: Focus | null): void {
  const before = view.getState().focus;
  if (shallow(before, focus)) return;
  view.setState(before?.path === focus?.path ? { focus } : { focus, isFocusDismissed: false });
}

/** Pass null for a chat that has not started, because its id must not be shared between panels. */
export function rememberChat(
  name: string,
  notebook: string | undefined,
  chatId: string | null,
): void {
  browserStorage.set(`chat:${name}`, chatId ?? "");
  browserStorage.set(sharedChatKey(notebook), chatId);
}

export function openChat(view: View, chatId: string, source: "linked" | "listed"): void {
  view.setState({ ...initialChatState(), chatId, source });
}

export function startChat(view: View, folder?: string | null): void {
  view.setState({ ...initialChatState(), chatId: newId(), source: "made", pickedFolder: folder });
  requestFocus(view);
}

/** Replaces a deleted chat with a new one, without moving the focus or closing the drawer. */
export function leaveChat(view: View): void {
  const { drawerOpen } = view.getState();
  view.setState({ ...initialChatState(), chatId: newId(), source: "made", drawerOpen });
}

/** Returns an unused id for a new chat. A saved or linked id may be in use under another root. */
export function ensureUnusedChatId(view: View): string {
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
