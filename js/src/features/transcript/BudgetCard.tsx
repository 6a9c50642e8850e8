import type { RequestOpened } from "../../protocol/generated";
import { Button } from "../../ui/Button";
import { Actions, Card } from "../../ui/Card";
import { useAnswer } from "./useAnswer";

export function BudgetCard({ request }: { request: RequestOpened }) {
  const { busy, answer } = useAnswer(request.request_id);
  return (
    <Card tone="attention" role="group" aria-label="Budget">
      <strong>Paused</strong>
      <div>{request.reason}</div>
      <Actions>
        <Button look="primary" disabled={busy} onClick={() => answer({ decision: "allow" })}>
          Continue
        </Button>
      </Actions>
    </Card>
  );
}
