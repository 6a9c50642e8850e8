// The shape of a chat's transcript. `reducer.ts` folds events into it.
import type * as wire from "../protocol/generated";

export type Step =
  { kind: "thinking" | "note"; id: string; text: string } | { kind: "call"; id: string };

export interface Todo {
  id: string;
  text: string;
  status: "pending" | "in_progress" | "completed";
}

export interface Call {
  event: wire.ToolCall;
  status: wire.ToolResult["status"] | "running" | "awaiting";
  background: boolean;
  result: wire.ToolResult | null;
  decision: wire.RequestClosed | null;
  /** A sub-agent's own steps. */
  steps: Step[];
  /** The whole to-do list as this call left it. */
  todos: Todo[];
}

/** An unbroken stretch of thinking and tool calls. Its clock stands while the user is asked. */
export interface Work {
  kind: "work";
  id: string;
  steps: Step[];
  workedMs: number;
  runningSince: number | null;
  live: boolean;
}

export interface Prose {
  kind: "prose";
  id: string;
  text: string;
}

export interface Marker {
  kind: "marker";
  id: string;
  event: wire.Marker | wire.ModelChanged | wire.DontAskChanged;
}

/** A question or an expired approval. Other closed requests show on their tool call. */
export interface ClosedRequest {
  kind: "request";
  id: string;
  opened: wire.RequestOpened;
  closed: wire.RequestClosed;
}

export type Item = Work | Prose | Marker | ClosedRequest;

export interface Turn {
  kind: "turn";
  id: string;
  /** Null where the engine began the turn by itself. */
  message: wire.UserMessage | null;
  items: Item[];
  retry: wire.Retrying | null;
  ending: wire.TurnEnded | null;
  costUsd: number;
  /** When the agent last did something. After a crash, the ending comes much later. */
  activeAt: number;
}

export interface Transcript {
  seq: number;
  entries: Array<Turn | Marker>;
  calls: Record<string, Call>;
  pending: wire.RequestOpened[];
  /** Indexes into `entries`. The last is the turn that the engine works on. */
  openTurns: number[];
  runningCalls: string[];
  todos: Todo[];
  /** The ids of the user's messages that the server has, whether sent or queued. */
  accepted: Record<string, true>;
  nextMessage: wire.UserMessage | null;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  seq: 0,
  entries: [],
  calls: {},
  pending: [],
  openTurns: [],
  runningCalls: [],
  todos: [],
  accepted: {},
  nextMessage: null,
};
