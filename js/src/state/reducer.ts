import { produce } from "immer";
import type * as wire from "../protocol/generated";
import { warnUnknown } from "../protocol/unknown";
import type { Call, Item, Marker, Step, Transcript, Turn, Work } from "./transcript";

/** A pure fold. Events that were already applied are skipped, so a replay may overlap. */
export function reduce(before: Transcript, events: readonly wire.ChatEvent[]): Transcript {
  return produce(before, (transcript) => {
    for (const event of events) {
      if (event.seq <= transcript.seq) continue;
      transcript.seq = event.seq;
      apply(transcript, event);
    }
  });
}

function apply(transcript: Transcript, event: wire.ChatEvent): void {
  const turn = currentTurn(transcript);
  switch (event.type) {
    case "user_message":
      transcript.nextMessage = event;
      transcript.accepted[event.message_id] = true;
      break;
    case "steering_message":
      transcript.accepted[event.message_id] = true;
      if (turn) addSteering(turn, event);
      break;
    case "message_queued":
      transcript.accepted[event.message_id] = true;
      break;
    case "turn_started":
      startTurn(transcript, event);
      break;
    case "turn_ended":
      endTurn(transcript, event);
      break;
    case "text":
      if (turn) addProse(turn, event);
      break;
    case "thinking":
      if (turn) addThinking(turn, event);
      break;
    case "withdrawn":
      if (turn) withdraw(turn, event.message_id);
      break;
    case "cells_mentioned": {
      const prose = turn?.items.findLast((item) => item.id === event.message_id);
      if (prose?.kind === "prose") prose.mentions = event.mentions;
      break;
    }
    case "subagent_note": {
      const kind = event.thinking ? "thinking" : "note";
      const step: Step = { kind, id: String(event.seq), text: event.text };
      transcript.calls[event.parent_call_id]?.steps.push(step);
      break;
    }
    case "tool_call":
      addCall(transcript, event);
      break;
    case "tool_backgrounded": {
      const call = transcript.calls[event.call_id];
      if (call) call.background = true;
      break;
    }
    case "tool_result":
      finishCall(transcript, event);
      break;
    case "request_opened":
      openRequest(transcript, event);
      break;
    case "request_closed":
      closeRequest(transcript, event);
      break;
    case "retrying":
      if (turn) turn.retry = event;
      break;
    case "silence_began":
      if (turn) turn.silence = event;
      break;
    case "silence_ended":
      if (turn) turn.silence = null;
      break;
    case "limit_near":
      if (turn) turn.limit = event;
      break;
    case "usage":
      if (turn && event.purpose === "turn") turn.costUsd += event.cost_usd;
      break;
    case "context":
      if (event.window) transcript.windows[event.model] = event.window;
      if (turn) recordContext(turn, event);
      break;
    case "unprotected":
      if (turn) turn.unprotected = event.reason;
      break;
    case "files_changed":
      if (turn) turn.changedFiles = event.count;
      break;
    case "variables_changed":
      if (turn) turn.changedVariables = event;
      break;
    case "variables_not_saved":
      turn?.unsavedVariables.push(event);
      break;
    case "marker":
    case "engine_changed":
    case "access_changed":
    case "rewound":
    case "adopted":
    case "model_changed":
    case "effort_changed":
    case "dont_ask_changed":
    case "context_cleared":
    case "reverted":
    case "forked":
    case "promoted":
    case "retired":
      addMarker(transcript, { kind: "marker", id: String(event.seq), event });
      break;
    case "opinion_started":
    case "opinion_ended":
      transcript.lastOpinionSeq = event.seq;
      break;
    case "chat_created":
    case "message_unqueued":
    case "titled":
    case "starred":
    case "archived":
      break;
    default:
      warnUnknown(event);
  }
}

function turnAt(transcript: Transcript, index: number | undefined): Turn | undefined {
  const entry = index === undefined ? undefined : transcript.entries[index];
  return entry?.kind === "turn" ? entry : undefined;
}

function currentTurn(transcript: Transcript): Turn | undefined {
  return turnAt(transcript, transcript.openTurns.at(-1));
}

/** The open turn, or else the last one: a background sub-agent can send events between turns. */
function latestTurn(transcript: Transcript): Turn | undefined {
  return currentTurn(transcript) ?? transcript.entries.findLast((entry) => entry.kind === "turn");
}

function startTurn(transcript: Transcript, event: wire.TurnStarted): void {
  // A turn that the engine starts itself can overtake the user's turn, and is shown above it.
  const index = transcript.openTurns.at(-1) ?? transcript.entries.length;
  transcript.entries.splice(index, 0, {
    kind: "turn",
    id: event.turn_id,
    origin: event.origin,
    message: transcript.nextMessage,
    firstContext: null,
    lastContext: null,
    items: [],
    unprotected: null,
    changedFiles: 0,
    changedVariables: null,
    unsavedVariables: [],
    retry: null,
    silence: null,
    limit: null,
    ending: null,
    costUsd: 0,
    activeAt: event.at,
  });
  transcript.openTurns = [...transcript.openTurns.map((open) => open + 1), index];
  transcript.nextMessage = null;
}

function endTurn(transcript: Transcript, event: wire.TurnEnded): void {
  const index = transcript.openTurns.find((open) => turnAt(transcript, open)?.id === event.turn_id);
  const turn = turnAt(transcript, index);
  if (!turn) return;
  transcript.openTurns = transcript.openTurns.filter((open) => open !== index);
  endWork(turn, event.outcome === "interrupted" ? turn.activeAt : event.at);
  turn.ending = event;
  turn.retry = null;
  stopOrphanedCalls(transcript);
}

/** A call that has no result, and is not part of a background task, will never get one. */
function stopOrphanedCalls(transcript: Transcript): void {
  const isStillRunning = (call: Call | undefined): boolean => {
    if (!call || call.result) return false;
    return call.background || isStillRunning(transcript.calls[call.event.parent_call_id ?? ""]);
  };
  transcript.runningCalls = transcript.runningCalls.filter((id) => {
    const call = transcript.calls[id];
    if (isStillRunning(call)) return true;
    if (call && !call.result) call.status = "stopped";
    return false;
  });
}

function liveWork(turn: Turn | undefined): Work | undefined {
  const last = turn?.items.at(-1);
  return last?.kind === "work" && last.live ? last : undefined;
}

function pauseClock(work: Work, at: number): void {
  if (work.runningSince !== null) work.workedMs += Math.max(0, at - work.runningSince);
  work.runningSince = null;
}

function endWork(turn: Turn, at: number): void {
  const work = liveWork(turn);
  if (!work) return;
  pauseClock(work, at);
  work.live = false;
}

function addItem(turn: Turn, item: Item, at: number): void {
  endWork(turn, at);
  turn.items.push(item);
}

function recordActivity(turn: Turn, at: number): void {
  turn.activeAt = at;
  turn.retry = null;
}

function addStep(turn: Turn, step: Step, at: number): void {
  const work = liveWork(turn);
  if (work) {
    work.steps.push(step);
  } else {
    // The time that the model took to come up with the first step is work too.
    const clock = { workedMs: 0, runningSince: turn.activeAt };
    turn.items.push({ kind: "work", id: step.id, steps: [step], live: !turn.ending, ...clock });
  }
  recordActivity(turn, at);
}

function addProse(turn: Turn, event: wire.Text): void {
  const last = turn.items.at(-1);
  if (last?.kind === "prose" && last.id === event.message_id) {
    last.text += event.text;
  } else if (event.text.trim()) {
    const { message_id: id, text, at } = event;
    addItem(turn, { kind: "prose", id, text, at, context: turn.lastContext }, at);
  }
  recordActivity(turn, event.at);
}

function addSteering(turn: Turn, message: wire.SteeringMessage): void {
  addItem(turn, { kind: "steering", id: message.message_id, message }, message.at);
  recordActivity(turn, message.at);
}

/** Records the context size, which may be reported before, during or right after the text. */
function recordContext(turn: Turn, event: wire.ContextMeasured): void {
  turn.firstContext ??= event;
  turn.lastContext = event;
  const last = turn.items.at(-1);
  if (last?.kind === "prose") last.context = event;
}

function addThinking(turn: Turn, event: wire.Thinking): void {
  const last = liveWork(turn)?.steps.at(-1);
  if (last?.kind === "thinking" && last.id === event.message_id) {
    last.text += event.text;
    recordActivity(turn, event.at);
  } else {
    addStep(turn, { kind: "thinking", id: event.message_id, text: event.text }, event.at);
  }
}

function withdraw(turn: Turn, id: string): void {
  const work = liveWork(turn);
  if (work) work.steps = work.steps.filter((step) => step.id !== id);
  turn.items = turn.items.filter((item) =>
    item.kind === "work" ? item.steps.length > 0 : item.id !== id,
  );
}

function addCall(transcript: Transcript, event: wire.ToolCall): void {
  transcript.calls[event.call_id] = {
    event,
    status: "running",
    background: false,
    result: null,
    decision: null,
    steps: [],
    todos: [],
  };
  transcript.runningCalls.push(event.call_id);
  const step: Step = { kind: "call", id: event.call_id };
  const parent = transcript.calls[event.parent_call_id ?? ""];
  const turn = latestTurn(transcript);
  if (parent) parent.steps.push(step);
  else if (turn) addStep(turn, step, event.at);
}

function finishCall(transcript: Transcript, event: wire.ToolResult): void {
  const call = transcript.calls[event.call_id];
  if (!call) return;
  call.result = event;
  call.status = event.status;
  if (event.todo) {
    changeTodos(transcript, event.todo);
    call.todos = transcript.todos.map((todo) => ({ ...todo }));
  }
  const turn = currentTurn(transcript);
  if (!turn) stopOrphanedCalls(transcript);
  else if (event.status !== "stopped") turn.activeAt = event.at;
}

function changeTodos(transcript: Transcript, { id, text, status }: wire.TodoChange): void {
  const todo = transcript.todos.find((item) => item.id === id);
  if (status === "deleted") {
    transcript.todos = transcript.todos.filter((item) => item.id !== id);
  } else if (todo) {
    todo.text = text ?? todo.text;
    todo.status = status ?? todo.status;
  } else {
    transcript.todos.push({ id, text: text ?? "", status: status ?? "pending" });
  }
}

function openRequest(transcript: Transcript, event: wire.RequestOpened): void {
  transcript.pending.push(event);
  const call = transcript.calls[event.call_id];
  if (call) call.status = "awaiting";
  const work = liveWork(currentTurn(transcript));
  if (work) pauseClock(work, event.at);
}

function closeRequest(transcript: Transcript, closed: wire.RequestClosed): void {
  const index = transcript.pending.findIndex((open) => open.request_id === closed.request_id);
  const [opened] = index < 0 ? [] : transcript.pending.splice(index, 1);
  const turn = latestTurn(transcript);
  if (!opened || !turn) return;
  const call = transcript.calls[opened.call_id];
  if (call) call.decision = closed;
  if (call?.status === "awaiting") call.status = STATUS_AFTER[closed.outcome];
  const work = liveWork(turn);
  if (work && transcript.pending.length === 0) work.runningSince = closed.at;
  if (
    opened.kind === "question" ||
    opened.kind === "plan" ||
    (opened.kind === "approval" && closed.outcome === "expired")
  ) {
    addItem(turn, { kind: "request", id: opened.request_id, opened, closed }, closed.at);
    turn.activeAt = closed.at;
  }
}

const STATUS_AFTER: Record<wire.RequestClosed["outcome"], Call["status"]> = {
  allowed: "running",
  denied: "rejected",
  cancelled: "stopped",
  expired: "stopped",
};

function addMarker(transcript: Transcript, marker: Marker): void {
  const turn = currentTurn(transcript);
  // Settings markers go after the turn, so that they do not split a reply that is streaming.
  if (turn && marker.event.type === "marker") addItem(turn, marker, marker.event.at);
  else transcript.entries.push(marker);
}
