// How components reach the stores.
import { createContext, useContext } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { MountOptions } from "../client/host";
import { messageOf } from "../client/http";
import type { Chat } from "../protocol/generated";
import { homeOf } from "./folders";
import { inOrder, type Outgoing, outbox } from "./outbox";
import { noteChat, type ServerState, server, transcriptOf } from "./server";
import type { Transcript } from "./transcript";
import type { View, ViewState } from "./view";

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

export function useTranscript<Part>(select: (transcript: Transcript) => Part): Part {
  const chatId = useChatId();
  return useServer((state) => select(transcriptOf(state, chatId)));
}

/** The user's messages that the transcript does not have yet. */
export function useOutgoing(): Outgoing[] {
  const chatId = useChatId();
  const accepted = useTranscript((transcript) => transcript.accepted);
  const isShown = (message: Outgoing) => message.chatId === chatId && !(message.id in accepted);
  return useStore(
    outbox,
    useShallow(({ sent, sending }) => [...new Set([...sent, ...sending])].filter(isShown)),
  );
}

/** True from the moment that the first message is sent. */
export function useHasBegun(): boolean {
  const chatId = useChatId();
  const isListed = useServer((state) => chatId in state.chats);
  const hasEvents = useTranscript((transcript) => transcript.seq > 0);
  return useOutgoing().length > 0 || isListed || hasEvents;
}

export function useIsRunning(): boolean {
  const status = useChat()?.status ?? "idle";
  const hasOpenTurn = useTranscript((transcript) => transcript.openTurns.length > 0);
  return useOutgoing().length > 0 || hasOpenTurn || status !== "idle";
}

/** The folder that the chat works in or would work in. Null means scratch. */
export function useFolder(): string | null {
  const chat = useChat();
  const projects = useServer((state) => state.projects);
  const picked = useView((view) => view.pickedFolder);
  const inView = useView((view) => view.foldersInView[0]);
  if (chat) return projects[chat.project_id ?? ""]?.path ?? null;
  if (picked !== undefined) return picked;
  return inView === undefined ? null : homeOf(inView, Object.values(projects));
}

/** Runs a command on the panel's chat, and shows its error. Resolves to whether it worked. */
export function useCommand(): (command: (chatId: string) => Promise<Chat>) => Promise<boolean> {
  const { view } = usePanel();
  return async (command) => {
    const { chatId } = view.getState();
    view.setState({ error: null });
    try {
      noteChat(await inOrder(chatId, () => command(chatId)));
      return true;
    } catch (error) {
      view.setState({ error: messageOf(error) });
      return false;
    }
  };
}
