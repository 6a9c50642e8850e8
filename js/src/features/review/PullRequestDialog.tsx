import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { changesApi } from "../../client/http";
import { newId } from "../../client/ids";
import type { PullRequestPlan } from "../../protocol/generated";
import { runCommand } from "../../state/commands";
import { useChatId, useFolder, useHasStarted, usePanel } from "../../state/hooks";
import { ensureProject } from "../../state/outbox";
import { ensureUnusedChatId } from "../../state/view";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, TextField, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";

const COMMAND = "gh pr create --draft --fill";

export function PullRequestDialog({ closed }: { closed(): void }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const hasStarted = useHasStarted();
  const { data: plan, error } = useQuery({
    queryKey: ["pull-request-plan", chatId, folder],
    queryFn: () => changesApi.pullRequestPlan(chatId, folder),
  });
  const [typed, setTyped] = useState("");
  const [isCopied, setIsCopied] = useState(false);
  // The id is made once, so that a retry after a lost reply does not start a second turn.
  const [id] = useState(newId);
  const branch = plan?.branch ?? typed.trim();

  const publish = async () => {
    const project_id = hasStarted || folder === null ? null : await ensureProject(folder);
    const to = hasStarted ? chatId : ensureUnusedChatId(view);
    await runCommand(to, () => changesApi.publish(to, { id, branch, project_id }));
    view.setState({ sheet: null });
  };
  return (
    <Dialog
      title="Open a draft pull request"
      action="Hand to the agent"
      ready={plan?.missing.length === 0 && branch !== ""}
      act={publish}
      closed={closed}
    >
      {!plan && <p>{error?.message ?? "Looking at the repository…"}</p>}
      {plan?.missing.map((requirement) => (
        <Card key={requirement} tone="attention">
          {requirement}
        </Card>
      ))}
      {plan?.missing.length === 0 && <PublishSummary plan={plan} />}
      {plan?.missing.length === 0 && plan.branch === null && (
        <TextField
          aria-label="New branch"
          placeholder="A name for the new branch"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <Actions>
        <Detail>
          Or do it yourself: <code>{COMMAND}</code>
        </Detail>
        <Button onClick={() => copyText(COMMAND).then(() => setIsCopied(true))}>
          {isCopied ? "Copied" : "Copy"}
        </Button>
      </Actions>
    </Dialog>
  );
}

function PublishSummary({ plan }: { plan: PullRequestPlan }) {
  const { address, base, branch, files, file_count, commits, commit_count } = plan;
  const part = (heading: string, lines: string[], count: number) =>
    count > 0 && (
      <div>
        <Detail>{counted(count, heading)}</Detail>
        <Verbatim label={`${heading}s`}>
          {[...lines, ...(count > lines.length ? ["…"] : [])].join("\n")}
        </Verbatim>
      </div>
    );
  return (
    <>
      <p>
        The agent commits, pushes {branch ? <strong>{branch}</strong> : "a new branch"} to{" "}
        <strong>{address}</strong> and opens a draft against {base}, without asking again.
      </p>
      {part("uncommitted file", files, file_count)}
      {part("unpushed commit", commits, commit_count)}
    </>
  );
}
