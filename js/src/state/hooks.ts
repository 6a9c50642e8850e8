// How components reach the stores.
import { createContext, useContext, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { MountOptions } from "../client/host";
import type { Chat, EngineStatus } from "../protocol/generated";
import { useNow } from "../ui/useNow";
import { type Command, reporting, run } from "./commands";
import { UNBEGUN } from "./drafts";
import { type EngineName, engines } from "./engines";
import { homeOf, workFolder } from "./folders";
import { type Outgoing, outbox, outgoing, send } from "./outbox";
import { type ServerState, server, transcriptOf } from "./server";
import type { Transcript } from "./transcript";
import { freeChatId, type View, type ViewState } from "./view";

export interface Panel extends MountOptions {
  view: View;
}

export const PanelContext = createContext<Panel | null>(null);

export function usePanel(): Panel {
  const panel = useContext(PanelContext);
  if (!panel) throw new Error("This component needs a PanelContext");
  return panel;
}

export function useView<Part>(select: (state: ViewState) => Part): Part {
  return useStore(usePanel().view, select);
}

export function useServer<Part>(select: (state: ServerState) => Part): Part {
  return useStore(server, select);
}

export function useChatId(): string {
  return useView((view) => view.chatId);
}

/** Undefined until the chat has begun. */
export function useChat(): Chat | undefined {
  const chatId = useChatId();
  return useServer((state) => state.chats[chatId]);
}

/** Unlike `useChat`, it does not redraw the component at each of the chat's events. */
export function useChatField<Name extends keyof Chat>(name: Name): Chat[Name] | undefined {
  const chatId = useChatId();
  return useServer((state) => state.chats[chatId]?.[name]);
}

/** The chat's or, until it has begun, the one that it would have. */
export function useEngineName(): EngineName {
  const planned = useView((view) => view.settings.engine);
  return useChatField("engine") ?? planned ?? "claude";
}

export function useEngine(): EngineStatus | undefined {
  return useStore(engines)[useEngineName()];
}

export function useAgentId(): string | null {
  const planned = useView((view) => view.settings.agent_id);
  const pinned = useChatField("agent");
  return (pinned === undefined ? planned : pinned?.id) ?? null;
}

export const OlderPage = createContext<Transcript | null>(null);

/** The chat's latest turns or, inside an `OlderPage`, that page's. */
export function useTranscript<Part>(select: (transcript: Transcript) => Part): Part {
  const chatId = useChatId();
  const page = useContext(OlderPage);
  return useServer((state) => select(page ?? transcriptOf(state, chatId)));
}

function watchServerAndOutbox(changed: () => void): () => void {
  const unwatch = [server.subscribe(changed), outbox.subscribe(changed)];
  return () => {
    for (const end of unwatch) end();
  };
}

/** For what depends on both stores. A component redraws only when the answer changes. */
function useChatFact<Fact>(find: (chatId: string) => Fact): Fact {
  const chatId = useChatId();
  return useSyncExternalStore(watchServerAndOutbox, () => find(chatId));
}

export function useOutgoing(): Outgoing[] {
  return useChatFact(useShallow(outgoing));
}

/** True from the moment that the first message is sent. */
export function useHasBegun(): boolean {
  return useChatFact((chatId) => {
    const state = server.getState();
    const isKnown = chatId in state.chats || transcriptOf(state, chatId).seq > 0;
    return isKnown || outgoing(chatId).length > 0;
  });
}

export function useIsRunning(): boolean {
  return useChatFact((chatId) => {
    const state = server.getState();
    const isBusy = (state.chats[chatId]?.status ?? "idle") !== "idle";
    return (
      isBusy || transcriptOf(state, chatId).openTurns.length > 0 || outgoing(chatId).length > 0
    );
  });
}

/** The folder that the chat works in or would work in. Null means scratch. */
export function useFolder(): string | null {
  const projectId = useChatField("project_id");
  const projects = useServer((state) => state.projects);
  const picked = useView((view) => view.pickedFolder);
  const inView = useView((view) => view.foldersInView[0]);
  if (projectId !== undefined) return projects[projectId ?? ""]?.path ?? null;
  if (picked !== undefined) return picked;
  return inView === undefined ? null : homeOf(inView, Object.values(projects));
}

/** Runs a command on the panel's chat, and shows its error. Resolves to whether it worked. */
export function useCommand(): (command: Command) => Promise<boolean> {
  const { view } = usePanel();
  return async (command) => (await reporting(view, run(view.getState().chatId, command))) !== null;
}

/** Whether the chat's history and settings can change now. */
export function useIsSettled(): boolean {
  const isRunning = useIsRunning();
  return !useChatField("retired") && !isRunning;
}

export function useDraftKey(): string {
  const chatId = useChatId();
  return useHasBegun() ? chatId : UNBEGUN;
}

/** The server's time, redrawn every so often. */
export function useServerTime(everyMs: number): number {
  return useNow(everyMs) + useServer((state) => state.clockOffset);
}

/** Sends a message to the panel's chat, which begins with it if need be. */
export function useSend(): (message: Omit<Outgoing, "id" | "chatId" | "beginning">) => void {
  const { view } = usePanel();
  const folder = useFolder();
  const hasBegun = useHasBegun();
  return (message) => {
    const { chatId, settings, branch } = view.getState();
    const beginning = chatId in server.getState().chats ? null : { folder, settings, branch };
    send({ ...message, chatId: hasBegun ? chatId : freeChatId(view), beginning });
    // The folder is now chosen, whatever the user looks at while the message is on its way.
    view.setState({ error: null, pickedFolder: folder });
  };
}

/** Has Lab show files of the chat's folder as they now are on the disk. */
export function useReloadFiles(): (paths: string[]) => void {
  const { host } = usePanel();
  const chatId = useChatId();
  const planned = useFolder();
  return (paths) => {
    const { chats, projects, options } = server.getState();
    const folder = chatId in chats ? workFolder(chats[chatId], projects, options?.root) : planned;
    if (typeof folder === "string")
      host.reloadFiles?.(paths.map((path) => (folder ? `${folder}/${path}` : path)));
  };
}
