import { useState } from "react";
import { changesApi } from "../../client/http";
import { newId } from "../../client/ids";
import type { PullRequestPlan } from "../../protocol/generated";
import { run } from "../../state/commands";
import { useChatId, useFolder, useHasBegun, usePanel } from "../../state/hooks";
import { projectAt } from "../../state/outbox";
import { freeChatId } from "../../state/view";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, TextField, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";
import { useLoaded } from "../../ui/useLoaded";

const COMMAND = "gh pr create --draft --fill";

export function PullRequestDialog({ closed }: { closed(): void }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const hasBegun = useHasBegun();
  const { value: plan, error } = useLoaded(chatId, () =>
    changesApi.pullRequestPlan(chatId, folder),
  );
  const [typed, setTyped] = useState("");
  const [isCopied, setIsCopied] = useState(false);
  // Made once, so that trying again after a lost reply starts no second turn.
  const [id] = useState(newId);
  const branch = plan?.branch ?? typed.trim();

  const publish = async () => {
    const project_id = hasBegun || folder === null ? null : await projectAt(folder);
    const to = hasBegun ? chatId : freeChatId(view);
    await run(to, () => changesApi.publish(to, { id, branch, project_id }));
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
      {plan?.missing.map((lack) => (
        <Card key={lack} tone="attention">
          {lack}
        </Card>
      ))}
      {plan?.missing.length === 0 && <Publication plan={plan} />}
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

function Publication({ plan }: { plan: PullRequestPlan }) {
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
