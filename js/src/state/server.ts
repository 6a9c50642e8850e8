// A mirror of the server's state, shared by all the panels of a page.
import { createStore } from "zustand";
import { shallow } from "zustand/shallow";
import { refetchAfterCurrent } from "../client/queries";
import { Socket } from "../client/socket";
import type * as wire from "../protocol/generated";
import { warnUnknown } from "../protocol/unknown";
import { recheckEngines } from "./engines";
import { reduce } from "./reducer";
import { EMPTY_TRANSCRIPT, type Transcript } from "./transcript";

export interface ServerState {
  connection: "connecting" | "open" | "lost";
  /** The reason that the server gave for refusing the connection, if any. */
  refusal: string | null;
  /** Null until the server has been heard from. */
  options: wire.ServerOptions | null;
  /** Add to this browser's clock to get the server's. */
  clockOffset: number;
  chats: Record<string, wire.Chat>;
  projects: Record<string, wire.Project>;
  deleted: Record<string, true>;
  /** By chat, the last event that this user has read. */
  reads: Record<string, number>;
  /** The latest turns of the chats that some panel shows. */
  transcripts: Record<string, Transcript>;
  /** The older pages of those chats that have been loaded, in order. There may be gaps. */
  pages: Record<string, Transcript[]>;
  /** The cells that those chats are running now. */
  running: Record<string, wire.RunningCell[]>;
}

export const server = createStore<ServerState>(() => ({
  connection: "connecting",
  refusal: null,
  options: null,
  clockOffset: 0,
  chats: {},
  projects: {},
  deleted: {},
  reads: {},
  transcripts: {},
  pages: {},
  running: {},
}));

let socket: Socket<wire.Frame, wire.Watch> | null = null;
let panels = 0;
const watchers = new Map<string, number>();
const workListeners = new Set<(work: wire.Working) => void>();

/** Keeps the page's one socket open until `signal` aborts. */
export function connect(signal: AbortSignal): void {
  panels += 1;
  socket ??= new Socket("panel/socket", {
    frame: receive,
    lost: () => server.setState({ connection: "lost", running: {} }),
    canDisconnectWhenHidden: () =>
      Object.values(server.getState().chats).every(
        (chat) => chat.status !== "running" && chat.background.length === 0,
      ),
  });
  signal.addEventListener("abort", () => {
    panels -= 1;
    if (panels > 0) return;
    socket?.close();
    socket = null;
    server.setState({ connection: "connecting" });
  });
}

/** Keeps a chat's transcript current. Returns the function that ends the watch. */
export function watchChat(chatId: string): () => void {
  const count = (change: number) => {
    const total = (watchers.get(chatId) ?? 0) + change;
    watchers.set(chatId, total);
    return total;
  };
  if (count(+1) === 1) requestEvents(chatId);
  return () => {
    if (count(-1) > 0) return;
    watchers.delete(chatId);
    socket?.send({ chat_id: chatId, after: null });
    const { transcripts, pages, running } = server.getState();
    server.setState({
      transcripts: without(transcripts, chatId),
      pages: without(pages, chatId),
      running: without(running, chatId),
    });
  };
}

/** Reports where the watched chats' agents work. Returns the function that ends the watch. */
export function watchWork(listener: (work: wire.Working) => void): () => void {
  workListeners.add(listener);
  return () => void workListeners.delete(listener);
}

export function transcriptOf(state: ServerState, chatId: string): Transcript {
  return state.transcripts[chatId] ?? EMPTY_TRANSCRIPT;
}

/**
 * Stores a chat unless a newer state is known: HTTP replies and socket frames arrive in any order.
 */
export function storeChat(chat: wire.Chat): void {
  const { chats, deleted } = server.getState();
  if ((chats[chat.id]?.seq ?? -1) < chat.seq && !deleted[chat.id]) {
    server.setState({ chats: { ...chats, [chat.id]: chat } });
  }
}

export function storeDeleted(chatId: string): void {
  const { chats, deleted } = server.getState();
  server.setState({ chats: without(chats, chatId), deleted: { ...deleted, [chatId]: true } });
}

export function storeRead(chatId: string, seq: number): void {
  const { reads } = server.getState();
  if (reads[chatId] !== seq) server.setState({ reads: { ...reads, [chatId]: seq } });
}

export function storeProject(project: wire.Project): void {
  const { projects } = server.getState();
  if (!shallow(projects[project.id], project)) {
    server.setState({ projects: { ...projects, [project.id]: project } });
  }
}

function requestEvents(chatId: string): void {
  socket?.send({ chat_id: chatId, after: transcriptOf(server.getState(), chatId).seq });
}

function receive(frame: wire.Frame): void {
  switch (frame.type) {
    case "hello":
      applyHello(frame);
      break;
    case "chat":
      if (frame.project) storeProject(frame.project);
      storeChat(frame.chat);
      break;
    case "deleted":
      storeDeleted(frame.chat_id);
      break;
    case "read":
      storeRead(frame.chat_id, frame.seq);
      break;
    case "project":
      storeProject(frame.project);
      break;
    case "notes":
      void refetchAfterCurrent(["notes", frame.project_id]);
      break;
    case "latest":
      setTranscript(
        frame.chat_id,
        reduce({ ...EMPTY_TRANSCRIPT, after: frame.after }, frame.events),
        [],
      );
      break;
    case "events":
      addEvents(frame);
      break;
    case "running":
      setRunning(frame);
      break;
    case "refused":
      server.setState({ refusal: frame.message });
      break;
    case "working":
      for (const listener of workListeners) listener(frame);
      break;
    case "heartbeat":
      break;
    default:
      warnUnknown(frame);
  }
}

function applyHello(hello: wire.Hello): void {
  const byId = <Item extends { id: string }>(items: Item[]) =>
    Object.fromEntries(items.map((item) => [item.id, item]));
  server.setState({
    connection: "open",
    refusal: null,
    options: hello.options,
    clockOffset: hello.now - Date.now(),
    chats: byId(hello.chats),
    projects: byId(hello.projects),
    reads: hello.reads,
    running: {},
  });
  for (const chatId of watchers.keys()) requestEvents(chatId);
  recheckEngines();
}

function addEvents({ chat_id: chatId, after, events }: wire.Events): void {
  const { transcripts, pages } = server.getState();
  const before = transcripts[chatId];
  // Ignore a frame from an earlier subscription, which would leave a gap in the events.
  if (!before || after > before.seq) return;
  const older = pages[chatId] ?? [];
  const results = events.filter((event) => event.type === "tool_result");
  const finished = older.map((page) => withLateResults(page, results));
  const isSame = finished.every((page, index) => page === older[index]);
  setTranscript(chatId, reduce(before, events), isSame ? older : finished);
}

/** Applies results to calls in an older page, since a background call may end many turns later. */
function withLateResults(page: Transcript, results: wire.ToolResult[]): Transcript {
  const own = results.filter((result) => result.call_id in page.calls);
  return own.length > 0 ? { ...reduce(page, own), seq: page.seq } : page;
}

function setTranscript(chatId: string, transcript: Transcript, older: Transcript[]): void {
  if (!watchers.has(chatId)) return;
  server.setState(({ transcripts, pages }) => ({
    transcripts: { ...transcripts, [chatId]: transcript },
    pages: { ...pages, [chatId]: older },
  }));
}

function setRunning({ chat_id: chatId, cells }: wire.Running): void {
  if (!watchers.has(chatId)) return;
  server.setState(({ running }) => ({ running: { ...running, [chatId]: cells } }));
}

function without<Value>(values: Record<string, Value>, key: string): Record<string, Value> {
  const { [key]: _dropped, ...rest } = values;
  return rest;
}
