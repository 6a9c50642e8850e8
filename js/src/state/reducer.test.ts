import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { reduce } from "./reducer";
import { EMPTY_TRANSCRIPT } from "./transcript";

/** Numbers the events. Each comes a second after the last, unless it says when. */
function log(...events) {
  return events.flat().map((event, index) => ({ seq: index + 1, at: index * 1000, ...event }));
}

const fold = (...events) => reduce(EMPTY_TRANSCRIPT, log(...events));
const ask = (id) => [
  { type: "user_message", message_id: id, text: `question ${id}` },
  { type: "turn_started", turn_id: id, origin: "user" },
];
const end = (id, outcome = "completed") => ({ type: "turn_ended", turn_id: id, outcome });
const text = (id, words) => ({ type: "text", message_id: id, text: words });
const think = (id, words) => ({ type: "thinking", message_id: id, text: words });
const call = (id, parent = null) => ({ type: "tool_call", call_id: id, parent_call_id: parent });
const result = (id, more) => ({ type: "tool_result", call_id: id, status: "succeeded", ...more });
const open = (id) => ({ type: "request_opened", request_id: id, call_id: id, kind: "approval" });
const close = (id, outcome) => ({ type: "request_closed", request_id: id, outcome });

const outline = (turn) =>
  turn.items.map((item) => item.text ?? item.steps?.map((step) => step.text ?? step.id));

describe("a turn", () => {
  test("is a timeline, with each stretch of thinking and calls in one box", () => {
    const [turn] = fold(
      ask("t"),
      [think("a", "one "), think("a", "pass"), call("c1"), result("c1"), think("b", "another")],
      [text("p", "Some "), text("p", "prose"), call("c2"), text("q", "More")],
    ).entries;
    expect(outline(turn)).toEqual([["one pass", "c1", "another"], "Some prose", ["c2"], "More"]);
  });

  test("is not cut in two by a change of settings or by blank prose", () => {
    const { entries } = fold(
      ask("t"),
      [call("c1"), text("blank", "\n\n"), call("c2")],
      [text("p", "one "), { type: "dont_ask_changed", dont_ask: true }, text("p", "two")],
    );
    expect(entries.map((entry) => entry.kind)).toEqual(["turn", "marker"]);
    expect(outline(entries[0])).toEqual([["c1", "c2"], "one two"]);
  });

  test("of the engine's own stands above the message that it overtook", () => {
    const { entries, openTurns } = fold(
      ask("user"),
      { type: "turn_started", turn_id: "own", origin: "engine" },
      [text("a", "The task is done"), end("own"), text("b", "4"), end("user")],
    );
    expect(entries.map((turn) => [turn.message?.text, ...outline(turn)])).toEqual([
      [undefined, "The task is done"],
      ["question user", "4"],
    ]);
    expect(openTurns).toEqual([]);
  });
});

describe("a box's clock", () => {
  test("stands while the user is asked", () => {
    const { entries } = fold(
      ask("t"),
      [call("c"), open("c")],
      { ...close("c", "allowed"), at: 600_000 },
      { ...text("p", "Done"), at: 603_000 },
    );
    expect(entries[0].items[0].workedMs).toBe(5000);
  });

  test("does not count the time that the server was down", () => {
    const { entries } = fold(ask("t"), call("c"), { ...end("t", "interrupted"), at: 9e9 });
    expect(entries[0].items[0]).toMatchObject({ workedMs: 1000, live: false });
  });
});

test("a turn's end stops its calls, but not a background task or that task's calls", () => {
  const events = [
    ...ask("t"),
    ...[call("left"), call("agent"), { type: "tool_backgrounded", call_id: "agent" }],
    ...[call("inner", "agent"), end("t", "stopped")],
  ];
  const statuses = ({ calls }) => Object.values(calls).map(({ status }) => status);
  expect(statuses(fold(events))).toEqual(["stopped", "running", "running"]);
  expect(statuses(fold(events, result("agent")))).toEqual(["stopped", "succeeded", "stopped"]);
});

test("each to-do call keeps the list as it then was", () => {
  const change = (id, todo) => [call(id), result(id, { todo })];
  const { calls } = fold(
    ask("t"),
    change("a", { id: "1", text: "Clean", status: "pending" }),
    change("b", { id: "1", text: null, status: "completed" }),
    change("c", { id: "1", text: null, status: "deleted" }),
  );
  expect(Object.values(calls).map(({ todos }) => todos)).toEqual([
    [{ id: "1", text: "Clean", status: "pending" }],
    [{ id: "1", text: "Clean", status: "completed" }],
    [],
  ]);
});

test("an unknown event is logged and passed over", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const { entries } = fold(ask("t"), text("p", "a"), { type: "hologram" }, text("p", "b"));
  expect(outline(entries[0])).toEqual(["ab"]);
  expect(warn).toHaveBeenCalledOnce();
});

test("however a log is cut up and repeated, it folds to the same transcript", () => {
  const events = log(
    ask("t"),
    [think("a", "x"), call("c"), open("c"), close("c", "denied"), result("c")],
    [text("p", "a"), text("p", "b"), end("t"), ...ask("u"), text("q", "c")],
  );
  const steps = fc.array(fc.record({ back: fc.nat(4), length: fc.nat(6) }));
  const property = fc.property(steps, (batches) => {
    let transcript = EMPTY_TRANSCRIPT;
    for (const { back, length } of [...batches, { back: 0, length: events.length }]) {
      const from = Math.max(0, transcript.seq - back);
      transcript = reduce(transcript, events.slice(from, from + length));
    }
    expect(transcript).toEqual(reduce(EMPTY_TRANSCRIPT, events));
  });
  fc.assert(property, { seed: 1 });
});
