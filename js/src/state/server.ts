// What the server owns, mirrored once for all the panels of a page.
import { createStore } from "zustand";
import { api, messageOf } from "../client/http";
import { Socket } from "../client/socket";
import type * as wire from "../protocol/generated";
import { passOver } from "../protocol/unknown";
import { reduce } from "./reducer";
import { EMPTY_TRANSCRIPT, type Transcript } from "./transcript";

export interface ServerState {
  link: "connecting" | "open" | "lost";
  /** Why the server will not serve, if it said. */
  refusal: string | null;
  /** Null until the server has been heard from. */
  options: wire.ServerOptions | null;
  /** Add to this browser's clock to get the server's. */
  clockOffset: number;
  chats: Record<string, wire.Chat>;
  projects: Record<string, wire.Project>;
  /** Of the chats that some panel shows. */
  transcripts: Record<string, Transcript>;
  engine: wire.EngineStatus | null;
}

export const server = createStore<ServerState>(() => ({
  link: "connecting",
  refusal: null,
  options: null,
  clockOffset: 0,
  chats: {},
  projects: {},
  transcripts: {},
  engine: null,
}));

let socket: Socket | null = null;
let panels = 0;
let engineRequest: Promise<wire.EngineStatus | null> | null = null;
const watchers = new Map<string, number>();

/** Keeps the page's one socket open until `signal` aborts. */
export function connect(signal: AbortSignal): void {
  panels += 1;
  socket ??= new Socket({ frame: receive, lost: () => server.setState({ link: "lost" }) });
  signal.addEventListener("abort", () => {
    panels -= 1;
    if (panels > 0) return;
    socket?.close();
    socket = null;
    server.setState({ link: "connecting" });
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
    const { [chatId]: _dropped, ...transcripts } = server.getState().transcripts;
    server.setState({ transcripts });
  };
}

export function transcriptOf(state: ServerState, chatId: string): Transcript {
  return state.transcripts[chatId] ?? EMPTY_TRANSCRIPT;
}

/** A chat comes both in replies and over the socket, in either order. The later state wins. */
export function noteChat(chat: wire.Chat): void {
  const { chats } = server.getState();
  if ((chats[chat.id]?.seq ?? -1) < chat.seq) {
    server.setState({ chats: { ...chats, [chat.id]: chat } });
  }
}

export function noteProject(project: wire.Project): void {
  const { projects } = server.getState();
  if (projects[project.id]?.trusted !== project.trusted) {
    server.setState({ projects: { ...projects, [project.id]: project } });
  }
}

/** Asks the server unless the engine is known to be ready. Null if the server cannot say. */
export function checkEngine(): Promise<wire.EngineStatus | null> {
  const known = server.getState().engine;
  if (known && !known.problem) return Promise.resolve(known);
  engineRequest ??= api
    .engine()
    .then((engine) => {
      server.setState({ engine });
      return engine;
    })
    .catch((error) => {
      console.warn("Paddock could not check the engine:", messageOf(error));
      return null;
    })
    .finally(() => {
      engineRequest = null;
    });
  return engineRequest;
}

function requestEvents(chatId: string): void {
  socket?.send({ chat_id: chatId, after: transcriptOf(server.getState(), chatId).seq });
}

function receive(frame: wire.Frame): void {
  switch (frame.type) {
    case "hello":
      greet(frame);
      break;
    case "chat":
      if (frame.project) noteProject(frame.project);
      noteChat(frame.chat);
      break;
    case "events": {
      const before = transcriptOf(server.getState(), frame.chat_id);
      // A frame from an earlier watch of this chat would leave a hole before it.
      if (frame.after <= before.seq) setTranscript(frame.chat_id, reduce(before, frame.events));
      break;
    }
    case "diverged":
      setTranscript(frame.chat_id, EMPTY_TRANSCRIPT);
      break;
    case "refused":
      server.setState({ refusal: frame.message });
      break;
    case "heartbeat":
      break;
    default:
      passOver(frame);
  }
}

function greet(hello: wire.Hello): void {
  const byId = <Item extends { id: string }>(items: Item[]) =>
    Object.fromEntries(items.map((item) => [item.id, item]));
  server.setState({
    link: "open",
    refusal: null,
    options: hello.options,
    clockOffset: hello.now - Date.now(),
    chats: byId(hello.chats),
    projects: byId(hello.projects),
  });
  for (const chatId of watchers.keys()) requestEvents(chatId);
  // The server may have been restarted with a key.
  if (server.getState().engine?.problem) void checkEngine();
}

function setTranscript(chatId: string, transcript: Transcript): void {
  if (!watchers.has(chatId)) return;
  server.setState(({ transcripts }) => ({ transcripts: { ...transcripts, [chatId]: transcript } }));
}
