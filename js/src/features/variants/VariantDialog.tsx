import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { variantsApi } from "../../client/http";
import { announceVariantsChanged, fileName } from "../../client/variants";
import type { StartedVariant } from "../../protocol/generated";
import { withErrorNotice } from "../../state/commands";
import { projectFolderFor } from "../../state/folders";
import { useChatId, usePanel, useView } from "../../state/hooks";
import { ensureProject } from "../../state/outbox";
import { server, storeChat } from "../../state/server";
import { openChat, requestFocus, type View } from "../../state/view";
import { Detail } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import css from "./paddockVariants.module.css";

/** Shows the "Try a variant" dialog, if the view asks for it. */
export function VariantDialog() {
  const dialog = useView((state) => state.dialog);
  if (dialog?.kind !== "variant") return null;
  return <TryVariant path={dialog.path} messageId={dialog.messageId} />;
}

function TryVariant({ path: given, messageId }: { path?: string; messageId?: string }) {
  const { view, host } = usePanel();
  const chatId = useChatId();
  const [picked, setPicked] = useState<string>();
  const [isStarting, setIsStarting] = useState(false);
  const [inView] = useState(() => view.getState().focus?.path ?? null);
  const { data, error } = useQuery({
    queryKey: ["variant-notebooks", chatId],
    queryFn: given ? skipToken : () => variantsApi.notebooks(chatId, inView),
  });
  const paths = given ? [given] : data?.paths;
  const path = picked ?? paths?.[0];

  const start = async () => {
    if (!path) return;
    setIsStarting(true);
    const started = await startVariant(view, path, messageId).finally(() => setIsStarting(false));
    storeChat(started.chat);
    announceVariantsChanged();
    host.refreshFileBrowser?.();
    openChat(view, started.chat.id, "listed");
    if (host.openPath) await withErrorNotice(view, host.openPath(started.path));
    requestFocus(view);
  };
  const closed = () => {
    view.setState({ dialog: null });
    requestFocus(view);
  };
  return (
    <Dialog
      title="Try a variant"
      action={isStarting ? "Starting…" : "Start variant"}
      ready={Boolean(path)}
      act={start}
      closed={closed}
    >
      {!paths && <p>{error?.message ?? "Looking for this chat's notebooks…"}</p>}
      {paths?.length === 0 && (
        <p>A variant is a copy of a notebook. Open one from this chat's folder, and try again.</p>
      )}
      {paths && paths.length > 1 && (
        <fieldset className={css.notebooks}>
          <legend>Which notebook?</legend>
          {paths.map((one) => (
            <label key={one}>
              <input
                type="radio"
                name="notebook"
                checked={one === path}
                onChange={() => setPicked(one)}
              />
              {one}
            </label>
          ))}
        </fieldset>
      )}
      {path && (
        <>
          <p>
            A new chat works on a copy of <strong>{fileName(path)}</strong>. The copy gets its own
            kernel, with the variables as they {messageId ? "were at this message" : "are now"}. No
            cell runs again, and the original is not touched.
          </p>
          <Detail>
            All other files are shared. If the variant writes to a file, the original sees that too.
          </Detail>
        </>
      )}
    </Dialog>
  );
}

/** If the panel's chat does not work in the notebook's folder, a new chat stands in for it. */
async function startVariant(view: View, path: string, messageId?: string): Promise<StartedVariant> {
  const { chatId, settings } = view.getState();
  const { chats, projects } = server.getState();
  const chat = chats[chatId];
  const folder = chat && !chat.worktree ? projects[chat.project_id ?? ""]?.path : undefined;
  const isInFolder = folder === "" || (folder !== undefined && path.startsWith(`${folder}/`));
  if (messageId || isInFolder) return variantsApi.start(chatId, { path, message_id: messageId });

  const notebookFolder = path.split("/").slice(0, -1).join("/");
  const project_id = await ensureProject(projectFolderFor(notebookFolder, Object.values(projects)));
  return variantsApi.startWithoutChat({ ...settings, path, project_id });
}
