import { useStore } from "zustand";
import { closeDraft, draftOf, restoreDraft } from "../../state/drafts";
import {
  useChatField,
  useChatId,
  useDraftKey,
  useFolder,
  useHasBegun,
  useIsRunning,
  usePanel,
  useServer,
} from "../../state/hooks";
import { send } from "../../state/outbox";
import { type ServerState, server } from "../../state/server";
import { uploads } from "../../state/uploads";
import { freeChatId, requestFocus } from "../../state/view";
import { ownCommand } from "./ownCommands";
import { useDraft } from "./useDraft";

export function useSending() {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const hasBegun = useHasBegun();
  const draftKey = useDraftKey();
  const blocker = useBlocker();
  const canSend = useDraft(({ text, files }) => text.trim() !== "" || files.length > 0) && !blocker;

  const submit = () => {
    if (!canSend) return;
    const { text, files, edit } = draftOf(draftKey);
    const own = files.length === 0 && !edit && ownCommand(text);
    if (!own) {
      const { settings, focus, isFocusDismissed } = view.getState();
      const beginning = chatId in server.getState().chats ? null : { folder, settings };
      const message = { text, files, replaces: edit?.messageId, beginning, typed: true };
      const to = hasBegun ? chatId : freeChatId(view);
      send({ ...message, chatId: to, focus: isFocusDismissed ? null : focus });
      // The folder is now chosen, whatever the user looks at while the message is on its way.
      view.setState({ error: null, pickedFolder: folder, isFocusDismissed: false });
    } else if (hasBegun) {
      void own(view).then((worked) => worked || restoreDraft(draftKey, text));
    } else {
      return view.setState({ error: "This chat has no context yet." });
    }
    closeDraft(draftKey);
    requestFocus(view);
  };
  return { blocker, canSend, submit };
}

/** Why nothing can be sent now. Typing stays possible, so that no thought is lost. */
function useBlocker(): string | null {
  const draftKey = useDraftKey();
  const ofServer = useServer(serverBlocker);
  const isRetired = useChatField("retired");
  const isUploading = useStore(uploads, ({ all }) => all.some((one) => one.draftKey === draftKey));
  const isEditing = useDraft((draft) => draft.edit !== undefined);
  const running = useIsRunning();
  if (isRetired) return "This chat was reset. Fork it, or start a new one.";
  if (isEditing && running) return "An edit can be sent when the turn has ended.";
  return ofServer ?? (isUploading ? "Waiting for the attachments…" : null);
}

function serverBlocker({ options, refusal, engine }: ServerState): string | null {
  if (refusal) return "Nothing can be sent until the problem above is mended.";
  if (!options) return "Connecting to the server…";
  if (!engine?.problem) return null;
  return engine.problem.cause === "sign_in"
    ? "Sign in to send a message."
    : "Nothing can be sent until the engine starts.";
}
