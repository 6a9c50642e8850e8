import { useEffect, useState } from "react";
import { api } from "../../client/http";
import { inTab } from "../../client/saved";
import type { Folder } from "../../protocol/generated";
import { folderName } from "../../state/folders";
import { useFolder, useIsRunning, usePanel, useServer } from "../../state/hooks";
import { setTrust } from "../../state/trust";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";

/** Offers trust where the chat's folder has agent settings of its own that are not loaded. */
export function TrustNotice() {
  const { view } = usePanel();
  const path = useFolder();
  const running = useIsRunning();
  const isTrusted = useServer(({ projects }) =>
    Object.values(projects).some((project) => project.path === path && project.trusted),
  );
  const [folder, setFolder] = useState<Folder | null>(null);
  const [declined, setDeclined] = useState(() => inTab.get<string[]>("untrusted") ?? []);

  // Looks again after each turn, which may have added such settings.
  useEffect(() => {
    if (path === null || running || isTrusted) return;
    let current = true;
    api.folder(path).then(
      (found) => current && setFolder({ ...found, path }),
      () => current && setFolder(null),
    );
    return () => {
      current = false;
    };
  }, [path, running, isTrusted]);

  if (!folder || folder.path !== path || isTrusted || declined.includes(path)) return null;
  if (folder.agent_settings.length === 0) return null;
  const decline = () => {
    inTab.set("untrusted", [...declined, path]);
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
