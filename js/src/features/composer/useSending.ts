import { useStore } from "zustand";
import type { EngineStatus } from "../../protocol/generated";
import { closeDraft, draftOf, NEW_CHAT_DRAFT_KEY, restoreDraft } from "../../state/drafts";
import {
  useChatField,
  useDraftKey,
  useEngine,
  useHasStarted,
  useIsRunning,
  usePanel,
  useSend,
  useServer,
  useView,
} from "../../state/hooks";
import { withLinks } from "../../state/mentions";
import type { ServerState } from "../../state/server";
import { uploads } from "../../state/uploads";
import { requestFocus } from "../../state/view";
import { localCommand } from "./localCommands";
import { useDraft } from "./useDraft";

export function useSending() {
  const { view } = usePanel();
  const send = useSend();
  const hasStarted = useHasStarted();
  const draftKey = useDraftKey();
  const blocker = useBlocker();
  const canSend = useDraft(({ text, files }) => text.trim() !== "" || files.length > 0) && !blocker;

  const submit = () => {
    if (!canSend) return;
    const { text, files, edit, mentions } = draftOf(draftKey);
    const command = files.length === 0 && !edit && localCommand(text);
    if (!command) {
      const { focus, isFocusDismissed } = view.getState();
      const message = {
        text: withLinks(text, mentions),
        files,
        replaces: edit?.messageId,
        typed: true,
      };
      send({ ...message, focus: isFocusDismissed ? null : focus });
      view.setState({ isFocusDismissed: false, sheet: null });
    } else if (hasStarted) {
      void command(view).then((worked) => {
        if (!worked) restoreDraft(draftKey, text);
      });
    } else {
      return view.setState({ error: "This chat has no context yet." });
    }
    closeDraft(draftKey);
    requestFocus(view);
  };
  return { blocker, canSend, submit };
}

/** Returns why nothing can be sent now, or null. The user can still type in the meantime. */
function useBlocker(): string | null {
  const draftKey = useDraftKey();
  const engine = useEngine();
  const ofServer = useServer((state) => serverBlocker(state, engine));
  const isRetired = useChatField("retired");
  const isUploading = useStore(uploads, ({ all }) => all.some((one) => one.draftKey === draftKey));
  const isEditing = useDraft((draft) => draft.edit !== undefined);
  const running = useIsRunning();
  const lacksBranch =
    useView((view) => view.branch?.trim() === "") && draftKey === NEW_CHAT_DRAFT_KEY;
  if (lacksBranch) return "Name the worktree's branch first.";
  if (isRetired) return "This chat was reset. Fork it, or start a new one.";
  if (isEditing && running) return "An edit can be sent when the turn has ended.";
  return ofServer ?? (isUploading ? "Waiting for the attachments…" : null);
}

function serverBlocker({ options, refusal }: ServerState, engine?: EngineStatus): string | null {
  if (refusal) return "Nothing can be sent until the problem above is mended.";
  if (!options) return "Connecting to the server…";
  if (!engine?.problem) return null;
  return engine.problem.cause === "sign_in"
    ? "Sign in to send a message."
    : "Nothing can be sent until the engine starts.";
}
