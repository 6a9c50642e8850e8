import { useStore } from "zustand";
import { useChatField, useChatId, usePanel, useServer, useView } from "../../state/hooks";
import { dismissFailure, outbox } from "../../state/outbox";
import { Button, IconButton } from "../../ui/Button";
import { Card, Failure } from "../../ui/Card";
import css from "./paddockNotices.module.css";

export function DemoBanner() {
  if (!useServer((state) => state.options?.demo)) return null;
  return (
    <div className={css.banner} role="note">
      <strong>Demo: the replies are scripted.</strong> No model reads what you write.
    </div>
  );
}

export function ConnectionNotice() {
  const refusal = useServer((state) => state.refusal);
  const isLost = useServer((state) => state.link === "lost");
  if (refusal) return <Failure message={refusal} />;
  if (!isLost) return null;
  return (
    <Card role="status">
      Reconnecting to the server… If this lasts, check that Jupyter is running, then reload.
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

/** While something else stands in the transcript's place. */
export function WaitingNotice() {
  const { view } = usePanel();
  if (useChatField("status") !== "waiting") return null;
  return (
    <Card tone="attention">
      <Button look="link" onClick={() => view.setState({ sheet: null })}>
        The agent needs you. Back to the chat
      </Button>
    </Card>
  );
}
