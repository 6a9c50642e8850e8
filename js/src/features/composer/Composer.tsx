import { type ReactNode, useEffect, useId, useLayoutEffect, useRef } from "react";
import { useStore } from "zustand";
import { api } from "../../client/http";
import { drafts, loadDraft, setDraft, UNBEGUN } from "../../state/drafts";
import {
  useChatId,
  useCommand,
  useFolder,
  useHasBegun,
  useIsRunning,
  usePanel,
  useServer,
  useView,
} from "../../state/hooks";
import { hurry, send } from "../../state/outbox";
import { checkEngine, server } from "../../state/server";
import { freeChatId } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { isSubmitKey } from "../../ui/keys";
import { DontAskSwitch, ModelPicker } from "./ChatSettings";
import css from "./paddockComposer.module.css";
import { BackgroundStrip, QueueStrip } from "./Strips";

/** `status` goes in the row below the box. */
export function Composer({ status }: { status: ReactNode }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const running = useIsRunning();
  const command = useCommand();
  const hasBegun = useHasBegun();
  const draftKey = hasBegun ? chatId : UNBEGUN;
  const draft = useStore(drafts, (all) => all[draftKey] ?? "");
  const blocker = useBlocker();
  const { box, warm } = useMessageBox(draft);
  const hintId = useId();
  const canSend = draft.trim() !== "" && !blocker;

  useLayoutEffect(() => loadDraft(draftKey), [draftKey]);

  const submit = () => {
    if (!canSend) return;
    const { model, dontAsk } = view.getState();
    const beginning = chatId in server.getState().chats ? null : { folder, model, dontAsk };
    send({ chatId: hasBegun ? chatId : freeChatId(view), text: draft, beginning, typed: true });
    // The folder is now chosen, whatever the user looks at while the message is on its way.
    view.setState({ error: null, pickedFolder: folder });
    setDraft(draftKey, "");
    box.current?.focus();
  };

  const stop = () => {
    hurry();
    void command(api.stop);
  };

  return (
    <div className={css.composer}>
      <BackgroundStrip />
      <QueueStrip key={chatId} />
      <div className={css.box}>
        <textarea
          ref={box}
          className={css.message}
          aria-label="Message"
          aria-describedby={hintId}
          placeholder={running ? "Add to the queue…" : "Ask, or hand over a task…"}
          rows={2}
          value={draft}
          onFocus={warm}
          onChange={(event) => setDraft(draftKey, event.target.value)}
          onKeyDown={(event) => {
            if (!isSubmitKey(event)) return;
            event.preventDefault();
            submit();
          }}
        />
        <div className={css.controls}>
          <ModelPicker />
          <DontAskSwitch />
          <div className={css.send}>
            {running && canSend && <Button onClick={submit}>Queue</Button>}
            {running ? (
              <IconButton icon="stop" label="Stop" look="plain" onClick={stop} />
            ) : (
              <IconButton
                icon="up"
                label="Send"
                look="primary"
                disabled={!canSend}
                onClick={submit}
              />
            )}
          </div>
        </div>
      </div>
      <div className={css.status}>
        <span id={hintId}>
          {blocker ?? `Enter to ${running ? "queue" : "send"}, Shift+Enter for a line`}
        </span>
        {status}
      </div>
    </div>
  );
}

/** Why nothing can be sent now. Typing stays possible, so that no thought is lost. */
function useBlocker(): string | null {
  return useServer(({ options, refusal, engine }) => {
    if (refusal) return "Nothing can be sent until the problem above is mended.";
    if (!options) return "Connecting to the server…";
    if (!engine?.problem) return null;
    return engine.problem.cause === "sign_in"
      ? "Sign in to send a message."
      : "Nothing can be sent until the engine starts.";
  });
}

/** The box grows with its text, takes the focus when asked, and warms the engine when it has it. */
function useMessageBox(draft: string) {
  const box = useRef<HTMLTextAreaElement>(null);
  const chatId = useChatId();
  const folder = useFolder();
  const isReady = useServer((state) => state.link === "open");
  const focusRequests = useView((view) => view.focusRequests);

  const warm = () => {
    if (!isReady) return;
    void checkEngine();
    // Only a head start: whatever is wrong is reported when the message is sent.
    api.warm(chatId, { path: folder }).catch(() => {});
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what a warm engine is for
  useEffect(() => {
    if (document.activeElement === box.current) warm();
  }, [chatId, folder, isReady]);

  useEffect(() => {
    if (focusRequests > 0) box.current?.focus({ preventScroll: true });
  }, [focusRequests]);

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "";
    // A hidden panel measures nothing.
    if (draft && box.current.scrollHeight)
      box.current.style.height = `${box.current.scrollHeight}px`;
  }, [draft]);

  return { box, warm };
}
