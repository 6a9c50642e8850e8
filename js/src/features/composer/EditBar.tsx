import { api } from "../../client/http";
import { closeDraft } from "../../state/drafts";
import { useChatField, useChatId, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { sideEffects, tailSize } from "../../ui/format";
import { useLoaded } from "../../ui/useLoaded";
import css from "./paddockComposer.module.css";
import { useDraft } from "./useDraft";

export function EditBar() {
  const messageId = useDraft((draft) => draft.edit?.messageId);
  return messageId && <Editing messageId={messageId} />;
}

function Editing({ messageId }: { messageId: string }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const tail = useLoaded(`${messageId}/${useChatField("seq")}`, () => api.tail(chatId, messageId));
  const tasks = useChatField("background")?.length;
  const backOut = () => {
    closeDraft(chatId);
    requestFocus(view);
  };
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading} role="status">
          <strong>Editing.</strong>{" "}
          {tail.value ? `Resending discards ${tailSize(tail.value)}.` : tail.error?.message}
          {sideEffects(tasks, tail.value?.undoes_clear)}
        </span>
        <IconButton icon="cross" label="Cancel the edit (Esc)" onClick={backOut} />
      </div>
    </div>
  );
}
