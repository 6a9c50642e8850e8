// The hooks through which components read the stores.
import { createContext, useContext, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { MountOptions } from "../client/host";
import type { Chat, EngineStatus } from "../protocol/generated";
import { useNow } from "../ui/useNow";
import { type Command, runCommand, withErrorNotice } from "./commands";
import { NEW_CHAT_DRAFT_KEY } from "./drafts";
import { type EngineName, useEngineStatus } from "./engines";
import { projectFolderFor } from "./folders";
import { type Outgoing, outbox, outgoing, send } from "./outbox";
import { type ServerState, server, transcriptOf } from "./server";
import type { Transcript } from "./transcript";
import { ensureUnusedChatId, type View, type ViewState } from "./view";

export interface Panel extends MountOptions {
  view: View;
  element: HTMLElement;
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

/** Undefined until the chat has started. */
export function useChat(): Chat | undefined {
  const chatId = useChatId();
  return useServer((state) => state.chats[chatId]);
}

/** Unlike `useChat`, it does not redraw the component at each of the chat's events. */
export function useChatField<Name extends keyof Chat>(name: Name): Chat[Name] | undefined {
  const chatId = useChatId();
  return useServer((state) => state.chats[chatId]?.[name]);
}

/** Returns the chat's engine or, before the chat starts, the engine chosen for it. */
export function useEngineName(): EngineName {
  const planned = useView((view) => view.settings.engine);
  return useChatField("engine") ?? planned ?? "claude";
}

export function useEngine(): EngineStatus | undefined {
  return useEngineStatus(useEngineName());
}

export function useAgentId(): string | null {
  const planned = useView((view) => view.settings.agent_id);
  const pinned = useChatField("agent");
  return (pinned === undefined ? planned : pinned?.id) ?? null;
}

export const OlderPage = createContext<Transcript | null>(null);

/** Selects from the chat's latest turns or, inside an `OlderPage`, from that page. */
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

/** Selects from both the server store and the outbox, and re-renders only if the result changes. */
function useServerAndOutbox<Fact>(find: (chatId: string) => Fact): Fact {
  const chatId = useChatId();
  return useSyncExternalStore(watchServerAndOutbox, () => find(chatId));
}

export function useOutgoing(): Outgoing[] {
  return useServerAndOutbox(useShallow(outgoing));
}

/** True from the moment that the first message is sent. */
export function useHasStarted(): boolean {
  return useServerAndOutbox((chatId) => {
    const state = server.getState();
    const isKnown = chatId in state.chats || transcriptOf(state, chatId).seq > 0;
    return isKnown || outgoing(chatId).length > 0;
  });
}

export function useIsRunning(): boolean {
  return useServerAndOutbox((chatId) => {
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
  return inView === undefined ? null : projectFolderFor(inView, Object.values(projects));
}

/** Runs a command on the panel's chat, and shows its error. Resolves to whether it worked. */
export function useCommand(): (command: Command) => Promise<boolean> {
  const { view } = usePanel();
  return async (command) => {
    const chat = await withErrorNotice(view, runCommand(view.getState().chatId, command));
    return chat !== null;
  };
}

/** Whether the chat's history and settings can change now. */
export function useCanChangeChat(): boolean {
  const isRunning = useIsRunning();
  return !useChatField("retired") && !isRunning;
}

export function useDraftKey(): string {
  const chatId = useChatId();
  return useHasStarted() ? chatId : NEW_CHAT_DRAFT_KEY;
}

/** The server's time, redrawn every so often. */
export function useServerTime(everyMs: number): number {
  return useNow(everyMs) + useServer((state) => state.clockOffset);
}

/** Sends a message to the panel's chat, and starts the chat if it is new. */
export function useSend(): (
  message: Omit<Outgoing, "id" | "chatId" | "beginning">,
) => Promise<boolean> {
  const { view } = usePanel();
  const folder = useFolder();
  const hasStarted = useHasStarted();
  return (message) => {
    const { chatId, settings, branch } = view.getState();
    const beginning = chatId in server.getState().chats ? null : { folder, settings, branch };
    const delivery = send({
      ...message,
      chatId: hasStarted ? chatId : ensureUnusedChatId(view),
      beginning,
    });
    // Pin the folder, so that it does not follow the file browser while the message is being sent.
    view.setState({ error: null, pickedFolder: folder });
    return delivery;
  };
}
