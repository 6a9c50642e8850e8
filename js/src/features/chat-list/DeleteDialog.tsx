import { api } from "../../client/http";
import type { Chat } from "../../protocol/generated";
import { inOrder } from "../../state/outbox";
import { noteDeleted } from "../../state/server";
import { Dialog } from "../../ui/Dialog";

export function DeleteDialog({ chat, closed }: { chat: Chat; closed(): void }) {
  const remove = async () => {
    await inOrder(chat.id, () => api.remove(chat.id));
    noteDeleted(chat.id);
  };
  return (
    <Dialog title={`Delete “${chat.title}”?`} action="Delete" final act={remove} closed={closed}>
      <p>
        The conversation, its attachments and the agent's memory of it go for good.{" "}
        {chat.project_id ? "The project's files stay." : "So do the files in its scratch folder."}
      </p>
    </Dialog>
  );
}
