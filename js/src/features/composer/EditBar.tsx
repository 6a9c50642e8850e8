import { useEffect } from "react";
import { NotFoundError } from "../../client/http";
import { closeDraft, keepEditAsDraft } from "../../state/drafts";
import { useChatField, useChatId, usePanel } from "../../state/hooks";
import { useTail } from "../../state/useTail";
import { requestFocus } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { sideEffects, tailSize } from "../../ui/format";
import css from "./paddockComposer.module.css";
import { useDraft } from "./useDraft";

export function EditBar() {
  const messageId = useDraft((draft) => draft.edit?.messageId);
  return messageId && <Editing messageId={messageId} />;
}

function Editing({ messageId }: { messageId: string }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const tail = useTail(messageId);
  const tasks = useChatField("background")?.length;
  const isMessageGone = tail.error instanceof NotFoundError;
  useEffect(() => {
    if (isMessageGone) keepEditAsDraft(chatId);
  }, [chatId, isMessageGone]);
  if (isMessageGone) return null;
  const cancelEdit = () => {
    closeDraft(chatId);
    requestFocus(view);
  };
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading} role="status">
          <strong>Editing.</strong>{" "}
          {tail.data ? `Resending discards ${tailSize(tail.data)}.` : tail.error?.message}
          {sideEffects(tasks, tail.data?.undoes_clear)}
        </span>
        <IconButton icon="cross" label="Cancel the edit (Esc)" onClick={cancelEdit} />
      </div>
    </div>
  );
}
