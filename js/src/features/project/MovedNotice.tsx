import { useState } from "react";
import { api, NotFoundError } from "../../client/http";
import { useChatField, useChatId, useFolder } from "../../state/hooks";
import { dismissFailure } from "../../state/outbox";
import { storeProject } from "../../state/server";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, TextField } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { useFolderQuery } from "./useFolderQuery";

/** If the chat's project has lost its folder, lets the user say where that has gone. */
export function MovedNotice() {
  const projectId = useChatField("project_id");
  const chatId = useChatId();
  const path = useFolder();
  const { error } = useFolderQuery();
  const [typed, setTyped] = useState<string | null>(null);
  if (!projectId || !(error instanceof NotFoundError)) return null;
  const move = async (newPath: string) => {
    storeProject(await api.moveProject(projectId, { path: newPath.trim().replace(/^\/+/, "") }));
    dismissFailure(chatId);
  };
  return (
    <Card tone="attention" role="group" aria-label="Missing folder">
      <strong>The project's folder “{path}” is gone.</strong>
      <Detail>If it was moved or renamed, its chats, notes and routines can follow it.</Detail>
      <Actions>
        <Button onClick={() => setTyped("")}>Find the folder…</Button>
      </Actions>
      {typed !== null && (
        <Dialog
          title="Where is the folder now?"
          action="Use this folder"
          ready={typed.trim() !== ""}
          act={() => move(typed)}
          closed={() => setTyped(null)}
        >
          <p>Give its path as Lab's file browser shows it.</p>
          <TextField
            aria-label="Folder"
            placeholder="analysis/churn"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Dialog>
      )}
    </Card>
  );
}
