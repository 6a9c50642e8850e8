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

/** An unbroken run of thinking and tool calls. Its clock pauses while it waits for the user. */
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
  at: number;
  /** The context size of the model request that produced this text. */
  context: wire.ContextMeasured | null;
  /** The cells that the text names. They are known once it is whole. */
  mentions?: wire.CellMention[];
}

export interface Marker {
  kind: "marker";
  id: string;
  event:
    | wire.Marker
    | wire.EngineChanged
    | wire.AccessChanged
    | wire.Rewound
    | wire.Adopted
    | wire.ModelChanged
    | wire.EffortChanged
    | wire.DontAskChanged
    | wire.ContextCleared
    | wire.Reverted
    | wire.Forked
    | wire.Promoted
    | wire.Retired;
}

/** A question, a plan or an expired approval. Other closed requests show on their tool call. */
export interface ClosedRequest {
  kind: "request";
  id: string;
  opened: wire.RequestOpened;
  closed: wire.RequestClosed;
}

/** A message that the user sent into the turn. */
export interface Steering {
  kind: "steering";
  id: string;
  message: wire.SteeringMessage;
}

export type Item = Work | Prose | Marker | ClosedRequest | Steering;

export interface Turn {
  kind: "turn";
  id: string;
  origin: wire.TurnStarted["origin"];
  /** Null unless the user began the turn. */
  message: wire.UserMessage | null;
  /** The context size of the turn's first model request, and of its latest. */
  firstContext: wire.ContextMeasured | null;
  lastContext: wire.ContextMeasured | null;
  items: Item[];
  /** Why its changes cannot be rewound, if they cannot. */
  unprotected: string | null;
  changedFiles: number;
  changedVariables: wire.VariablesChanged | null;
  unsavedVariables: wire.VariablesNotSaved[];
  retry: wire.Retrying | null;
  silence: wire.SilenceBegan | null;
  limit: wire.LimitNear | null;
  ending: wire.TurnEnded | null;
  costUsd: number;
  /** When the agent last did something. After a crash, the turn's end is recorded much later. */
  activeAt: number;
}

/** A run of whole turns: the events after the one numbered `after`, up to `seq`. */
export interface Transcript {
  after: number;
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
  /** The context window of each model. The engine reports it only at the end of a turn. */
  windows: Record<string, number>;
  /** The number of the last event about a second opinion, or 0. */
  lastOpinionSeq: number;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  after: 0,
  seq: 0,
  entries: [],
  calls: {},
  pending: [],
  openTurns: [],
  runningCalls: [],
  todos: [],
  accepted: {},
  nextMessage: null,
  windows: {},
  lastOpinionSeq: 0,
};
