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

/** Appends dictated text to the draft. Leaving the chat ends the recording and keeps its text. */
export function useDictation(): Dictation {
  const { view } = usePanel();
  const chatId = useChatId();
  const draftKey = useDraftKey();
  const [phase, setPhase] = useState<Phase>({ kind: "idle" });
  const finish = useRef(() => {});
  const controller = useRef(new AbortController());
  // If the chat starts during dictation, its draft key changes, and the text must go to the new
  // key.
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
    controller.current = new AbortController();
    const { signal } = controller.current;
    view.setState({ error: null });
    void dictate(signal)
      .catch((error) => {
        if (!signal.aborted) view.setState({ error: messageOf(error) });
      })
      .then(() => {
        if (!signal.aborted) setPhase({ kind: "idle" });
      });
  };
  const cancel = () => {
    controller.current.abort();
    setPhase({ kind: "idle" });
    requestFocus(view);
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: the cleanup must run when the chat changes
  useEffect(() => () => finish.current(), [chatId]);
  useEffect(() => () => controller.current.abort(), []);
  return { phase, begin, cancel, finish: () => finish.current() };
}

/** Yields the download's progress, from 0 to 1, until the speech model is ready. */
async function* loadingModel(): AsyncGenerator<number> {
  while (true) {
    const { status, progress } = await api.speechModel();
    if (status === "ready") return;
    yield progress;
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_POLL_MS));
  }
}
