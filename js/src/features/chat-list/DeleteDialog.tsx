import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, changesApi } from "../../client/http";
import type { Chat } from "../../protocol/generated";
import { runInOrder } from "../../state/outbox";
import { storeDeleted } from "../../state/server";
import { Checkbox } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";

export function DeleteDialog({ chat, closed }: { chat: Chat; closed(): void }) {
  const [discards, setDiscards] = useState(false);
  const remove = async () => {
    await runInOrder(chat.id, () => api.remove(chat.id, discards ? "discard" : "keep"));
    storeDeleted(chat.id);
  };
  return (
    <Dialog title={`Delete “${chat.title}”?`} action="Delete" final act={remove} closed={closed}>
      <p>
        The conversation, its attachments, its checkpoints and the agent's memory of it go for good.{" "}
        {chat.project_id ? "The project's files stay." : "So do the files in its scratch folder."}
      </p>
      {chat.worktree && <Worktree chat={chat} discards={discards} change={setDiscards} />}
    </Dialog>
  );
}

function Worktree({
  chat,
  discards,
  change,
}: {
  chat: Chat;
  discards: boolean;
  change(isOn: boolean): void;
}) {
  const { data: worktree, error } = useQuery({
    queryKey: ["worktree", chat.id],
    queryFn: () => changesApi.worktree(chat.id),
  });
  const name = `The worktree and branch “${chat.worktree?.branch}”`;
  if (!worktree)
    return <p>{error ? `${name} stay: ${error.message}` : "Looking at its worktree…"}</p>;
  if (worktree.is_shared) return <p>{name} stay, since a fork works there.</p>;
  if (worktree.files + worktree.commits === 0)
    return <p>{name} hold nothing unmerged, and go too.</p>;
  return (
    <>
      <p>
        {name} stay, with {counted(worktree.files, "uncommitted file")} and{" "}
        {counted(worktree.commits, "unmerged commit")}.
      </p>
      <Checkbox checked={discards} change={change}>
        Delete that work too
      </Checkbox>
    </>
  );
}
