import { useState } from "react";
import { Markdown } from "../../content/Markdown";
import type { RequestOpened } from "../../protocol/generated";
import { useTranscript } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Actions, Card } from "../../ui/Card";
import { InlineTextForm } from "../../ui/InlineTextForm";
import { useAnswer } from "./useAnswer";

export function PlanCard({ request }: { request: RequestOpened }) {
  const { busy, answer } = useAnswer(request.request_id);
  const [isChanging, setIsChanging] = useState(false);
  return (
    <Card tone="attention" role="group" aria-label="Plan">
      <PlanText request={request} />
      {isChanging ? (
        <InlineTextForm
          label="What should change?"
          action="Ask for the change"
          busy={busy}
          submit={(reason) => answer({ decision: "deny", reason })}
          cancel={() => setIsChanging(false)}
        />
      ) : (
        <Actions>
          <Button look="primary" disabled={busy} onClick={() => answer({ decision: "allow" })}>
            Approve & implement
          </Button>
          <Button disabled={busy} onClick={() => setIsChanging(true)}>
            Change plan
          </Button>
          <Button disabled={busy} onClick={() => answer({ decision: "deny" })}>
            Reject
          </Button>
        </Actions>
      )}
    </Card>
  );
}

export function PlanText({ request }: { request: RequestOpened }) {
  const plan = useTranscript((transcript) => transcript.calls[request.call_id]?.event.input.plan);
  return (
    <>
      <strong>Plan</strong>
      <Markdown text={String(plan ?? "")} />
    </>
  );
}
