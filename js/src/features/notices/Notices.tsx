import { useStore } from "zustand";
import { api } from "../../client/http";
import {
  useChatField,
  useChatId,
  useCommand,
  usePanel,
  useServer,
  useView,
} from "../../state/hooks";
import { dismissFailure, outbox } from "../../state/outbox";
import { Button, IconButton } from "../../ui/Button";
import { Actions, Card, Failure } from "../../ui/Card";
import css from "./paddockNotices.module.css";

export function ConnectionNotice() {
  const refusal = useServer((state) => state.refusal);
  const isLost = useServer((state) => state.connection === "lost");
  if (refusal) return <Failure message={refusal} />;
  if (!isLost) return null;
  return (
    <Card role="status">
      Reconnecting to the server… If this lasts, check that Jupyter is running, then reload.
    </Card>
  );
}

export function ArchivedNotice() {
  const command = useCommand();
  const isArchived = useChatField("archived");
  const isRetired = useChatField("retired");
  if (!isArchived || isRetired) return null;
  const unarchive = () => command((chatId) => api.change(chatId, { archived: false }));
  return (
    <Card role="status">
      <Actions>
        <span>This chat is archived.</span>
        <Button onClick={unarchive}>Unarchive</Button>
      </Actions>
    </Card>
  );
}

export function ErrorNotice() {
  const { view } = usePanel();
  const chatId = useChatId();
  const error = useView((state) => state.error);
  const unsent = useStore(outbox, (state) => state.failed[chatId]?.cause);
  if (!unsent && !error) return null;
  const dismiss = () => {
    dismissFailure(chatId);
    view.setState({ error: null });
  };
  return (
    <Card tone="failure" role="alert">
      <div className={css.dismissable}>
        <span>{unsent ? `Not sent. ${unsent}` : error}</span>
        <IconButton icon="cross" label="Dismiss" onClick={dismiss} />
      </div>
    </Card>
  );
}

/** Tells the user that the agent is waiting, while a sheet or a tab hides the transcript. */
export function WaitingNotice() {
  const { view, host } = usePanel();
  const chatId = useChatId();
  if (useChatField("status") !== "waiting") return null;
  const backToChat = () => (host.openChat ? host.openChat(chatId) : view.setState({ sheet: null }));
  return (
    <Card tone="attention">
      <Button look="link" onClick={backToChat}>
        The agent needs you. Back to the chat
      </Button>
    </Card>
  );
}
