import { usePanel, useView } from "../../state/hooks";
import { useReview } from "../../state/useReview";
import { Button, IconButton } from "../../ui/Button";
import { Detail, Row, TextField } from "../../ui/Card";
import { Icon } from "../../ui/Icon";

/** Offers a worktree for a chat that has not started, if its project is a git repository. */
export function WorktreeChoice() {
  const { view } = usePanel();
  const { review } = useReview();
  const branch = useView((state) => state.branch);
  const choose = (name: string | null) => view.setState({ branch: name });
  if (branch === null) {
    return (
      review?.is_repository && (
        <Button look="quiet" onClick={() => choose("")}>
          <Icon name="branch" />
          Chat with its own worktree
        </Button>
      )
    );
  }
  return (
    <>
      <Row>
        <TextField
          aria-label="Branch"
          placeholder="The new branch's name"
          value={branch}
          autoFocus
          onChange={(event) => choose(event.target.value)}
        />
        <IconButton icon="cross" label="No worktree" onClick={() => choose(null)} />
      </Row>
      <Detail>Your first message makes it from the last commit, in paddock-worktrees.</Detail>
    </>
  );
}
