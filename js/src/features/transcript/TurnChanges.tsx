import { useChatField, useIsRunning, usePanel } from "../../state/hooks";
import type { Turn } from "../../state/transcript";
import { useOpenChanges } from "../../state/useOpenChanges";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";
import { filesAndVariables } from "../../ui/format";
import css from "./paddockThread.module.css";
import { useCanRewind } from "./useCanRewind";

const DELETED =
  "This turn can no longer be rewound. Its checkpoint was deleted because it was old, or to make " +
  "room for newer ones.";
const INHERITED = "This turn was copied from another chat, and cannot be rewound here.";

/** What the turn changed, with the way to undo it. */
export function TurnChanges({ turn }: { turn: Turn }) {
  const hasChanges = turn.changedFiles > 0 || turn.changedVariables !== null;
  if (!hasChanges && turn.unsavedVariables.length === 0) return null;
  return (
    <Card>
      {hasChanges && <Changes turn={turn} />}
      {turn.unsavedVariables.map(({ notebook, reason }) => (
        <Detail key={notebook}>
          The variables of {notebook} were not saved, because {reason}. Rewinding this turn cannot
          restore them.
        </Detail>
      ))}
    </Card>
  );
}

function Changes({ turn }: { turn: Turn }) {
  const { view } = usePanel();
  const openChanges = useOpenChanges();
  const rewind = () => view.setState({ dialog: { kind: "rewind", stepId: turn.id } });
  const isRunning = useIsRunning();
  const canRewind = useCanRewind(turn.id);
  // A variant gets none of its parent's checkpoints.
  const isInherited = turn.activeAt < (useChatField("created_at") ?? 0);
  return (
    <>
      <Actions>
        <span className={css.changed} title={turn.changedVariables?.names.join(", ")}>
          {summaryOf(turn)}
        </span>
        {canRewind && (
          <Actions>
            {turn.changedFiles > 0 && <Button onClick={() => openChanges(turn.id)}>Changes</Button>}
            <Button disabled={isRunning} onClick={rewind}>
              Rewind step
            </Button>
          </Actions>
        )}
      </Actions>
      {!canRewind && <Detail>{isInherited ? INHERITED : DELETED}</Detail>}
    </>
  );
}

function summaryOf({ changedFiles, changedVariables }: Turn): string {
  const known = filesAndVariables(changedFiles, changedVariables?.count ?? 0);
  if (changedVariables?.count === null) {
    return known ? `${known} changed, and perhaps variables` : "Variables may have changed";
  }
  return known ? `${known} changed` : "The kernel's settings changed";
}
