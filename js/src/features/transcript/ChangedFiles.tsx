import { useIsRunning, usePanel } from "../../state/hooks";
import type { Turn } from "../../state/transcript";
import { Button } from "../../ui/Button";
import { Actions, Card } from "../../ui/Card";
import { counted } from "../../ui/format";
import css from "./paddockThread.module.css";

export function ChangedFiles({ turn: { id, changedFiles } }: { turn: Turn }) {
  const { view } = usePanel();
  const show = () => view.setState({ sheet: { kind: "changes", turnId: id } });
  const rewind = () => view.setState({ question: { kind: "rewind", stepId: id } });
  return (
    <Card>
      <Actions>
        <span className={css.changed}>{counted(changedFiles, "file")} changed</span>
        <Actions>
          <Button onClick={show}>Changes</Button>
          <Button disabled={useIsRunning()} onClick={rewind}>
            Rewind step
          </Button>
        </Actions>
      </Actions>
    </Card>
  );
}
