import { useState } from "react";
import { tabStorage } from "../../client/storage";
import { folderName } from "../../state/folders";
import { useFolder, usePanel, useServer } from "../../state/hooks";
import { setTrust } from "../../state/trust";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";
import { useFolderQuery } from "./useFolderQuery";

/** Offers to trust the chat's folder if it has agent settings that are not being loaded. */
export function TrustNotice() {
  const { view } = usePanel();
  const path = useFolder();
  const isTrusted = useServer(({ projects }) =>
    Object.values(projects).some((project) => project.path === path && project.trusted),
  );

  const [declined, setDeclined] = useState(() => tabStorage.get<string[]>("untrusted") ?? []);

  const { data: folder, isError } = useFolderQuery();

  if (path === null || !folder || isError || isTrusted || declined.includes(path)) return null;
  if (folder.agent_settings.length === 0) return null;
  const decline = () => {
    tabStorage.set("untrusted", [...declined, path]);
    setDeclined([...declined, path]);
  };
  return (
    <Card tone="attention" role="group" aria-label="Trust">
      <strong>Trust “{folderName(path)}”?</strong>
      <Detail>
        Its agent settings can run programs, and stay off until you trust it:{" "}
        {folder.agent_settings.join(", ")}
      </Detail>
      <Actions>
        <Button onClick={() => setTrust(view, path, true)}>Trust folder</Button>
        <Button onClick={decline}>Not now</Button>
      </Actions>
    </Card>
  );
}
