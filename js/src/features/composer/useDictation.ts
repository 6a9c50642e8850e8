import { useEffect, useRef, useState } from "react";
import { api, messageOf } from "../../client/http";
import { changeDraft, draftOf } from "../../state/drafts";
import { useChatId, useDraftKey, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { record } from "./recording";

const PROGRESS_POLL_MS = 300;

export type Phase =
  | { kind: "idle" | "starting" | "transcribing" }
  | { kind: "listening"; since: number; maxSeconds: number }
  | { kind: "loading"; progress: number };

export interface Dictation {
  phase: Phase;
  begin(): void;
  finish(): void;
  cancel(): void;
}

/** The words are added to the draft. Leaving the chat ends a recording, and keeps what was said. */
export function useDictation(): Dictation {
  const { view } = usePanel();
  const chatId = useChatId();
  const draftKey = useDraftKey();
  const [phase, setPhase] = useState<Phase>({ kind: "idle" });
  const finish = useRef(() => {});
  const life = useRef(new AbortController());
  // A chat that begins meanwhile takes the words along.
  const latest = useRef({ chatId, draftKey });
  latest.current = { chatId, draftKey };

  const listen = async (signal: AbortSignal) => {
    // The model loads while the user speaks.
    const { max_seconds: maxSeconds } = await api.speechModel();
    signal.throwIfAborted();
    const recording = await record();
    await new Promise<unknown>((resolve) => {
      if (signal.aborted || latest.current.chatId !== chatId) return resolve(null);
      setPhase({ kind: "listening", since: Date.now(), maxSeconds });
      finish.current = () => resolve(null);
      signal.addEventListener("abort", resolve);
      setTimeout(resolve, (maxSeconds - 1) * 1000);
    });
    return recording.finish();
  };
  const dictate = async (signal: AbortSignal) => {
    const show = (next: Phase) => {
      signal.throwIfAborted();
      setPhase(next);
    };
    show({ kind: "starting" });
    const sound = await listen(signal);
    show({ kind: "transcribing" });
    for await (const progress of loadingModel()) show({ kind: "loading", progress });
    show({ kind: "transcribing" });
    const { text } = await api.transcribe(sound);
    signal.throwIfAborted();
    const key = latest.current.chatId === chatId ? latest.current.draftKey : draftKey;
    const before = draftOf(key).text;
    changeDraft(key, { text: /\S$/.test(before) ? `${before} ${text}` : before + text });
    requestFocus(view);
  };
  const begin = () => {
    life.current = new AbortController();
    const { signal } = life.current;
    view.setState({ error: null });
    void dictate(signal)
      .catch((error) => signal.aborted || view.setState({ error: messageOf(error) }))
      .then(() => signal.aborted || setPhase({ kind: "idle" }));
  };
  const cancel = () => {
    life.current.abort();
    setPhase({ kind: "idle" });
    requestFocus(view);
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: it is about leaving that chat
  useEffect(() => () => finish.current(), [chatId]);
  useEffect(() => () => life.current.abort(), []);
  return { phase, begin, cancel, finish: () => finish.current() };
}

/** The share that is fetched, until the model is ready. */
async function* loadingModel(): AsyncGenerator<number> {
  while (true) {
    const { status, progress } = await api.speechModel();
    if (status === "ready") return;
    yield progress;
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_POLL_MS));
  }
}
