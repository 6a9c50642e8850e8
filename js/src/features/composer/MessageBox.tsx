import { type ClipboardEvent, type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { beginEdit, changeDraft, closeDraft, draftOf, syncDraft } from "../../state/drafts";
import { useCanChangeChat, useDraftKey, useIsRunning, usePanel, useView } from "../../state/hooks";
import { server, transcriptOf } from "../../state/server";
import type { Turn } from "../../state/transcript";
import { attach, toIncomingFiles } from "../../state/uploads";
import { isComposing, isSubmitKey } from "../../ui/keys";
import { undoEnhance } from "./Enhance";
import css from "./paddockComposer.module.css";
import { SuggestionList } from "./SuggestionList";
import { useCompletion } from "./useCompletion";
import { useDraft } from "./useDraft";
import { usePrewarm } from "./usePrewarm";

export function MessageBox({ hintId, submit }: { hintId: string; submit(): void }) {
  const { view } = usePanel();
  const draftKey = useDraftKey();
  const text = useDraft((draft) => draft.text);
  const running = useIsRunning();
  const canChangeChat = useCanChangeChat();
  const box = useGrowingBox(text);
  const { sources, prewarm } = usePrewarm(box);
  const completion = useCompletion(box, text, sources);

  useLayoutEffect(() => {
    const following = new AbortController();
    syncDraft(draftKey, following.signal);
    return () => following.abort();
  }, [draftKey]);

  const actionFor = (event: KeyboardEvent): (() => void) | undefined => {
    const { files, edit, enhanced } = draftOf(draftKey);
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    if (isSubmitKey(event)) return submit;
    if (event.key === "Escape" && edit) return () => closeDraft(draftKey);
    if (isUndo && enhanced?.to === text) return () => undoEnhance(draftKey);
    if (event.key === "ArrowUp" && !text && files.length === 0 && !edit && canChangeChat) {
      return () => editLastMessage(draftKey);
    }
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = !isComposing(event) && (completion.actionFor(event) ?? actionFor(event));
    if (!action) return;
    event.preventDefault();
    action();
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Cells copied from a spreadsheet include an image of themselves. Paste only their text.
    if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    attach(view, draftKey, toIncomingFiles(files));
  };

  return (
    <>
      {completion.list && <SuggestionList {...completion.list} />}
      <textarea
        ref={box}
        className={css.message}
        aria-label="Message"
        aria-describedby={hintId}
        placeholder={
          running ? "Add to the queue…" : "Hand over a task. @ for files, cells and variables"
        }
        rows={2}
        value={text}
        onFocus={prewarm}
        onChange={(event) => changeDraft(draftKey, { text: event.target.value })}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        {...completion.boxProps}
      />
    </>
  );
}

function editLastMessage(chatId: string): void {
  const { entries } = transcriptOf(server.getState(), chatId);
  const cleared = entries.findLastIndex(
    (entry) => entry.kind === "marker" && entry.event.type === "context_cleared",
  );
  const messages = entries
    .slice(cleared + 1)
    .flatMap((entry) => (entry.kind === "turn" ? messagesIn(entry) : []));
  const last = messages.findLast(Boolean);
  if (last) beginEdit(chatId, last);
}

function messagesIn({ message, items }: Turn) {
  return [message, ...items.map((item) => (item.kind === "steering" ? item.message : null))];
}

/** The box grows with its text, and takes the focus when asked. */
function useGrowingBox(text: string) {
  const box = useRef<HTMLTextAreaElement>(null);
  const focusRequests = useView((view) => view.focusRequests);

  useEffect(() => {
    if (focusRequests > 0) box.current?.focus({ preventScroll: true });
  }, [focusRequests]);

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "";
    // In a hidden panel the measured height is 0, which must not be applied.
    const height = text ? box.current.scrollHeight : 0;
    if (height) box.current.style.height = `${height}px`;
  }, [text]);

  return box;
}
