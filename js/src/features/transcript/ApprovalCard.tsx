import { useState } from "react";
import type { RequestOpened } from "../../protocol/generated";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, TextField } from "../../ui/Card";
import { isSubmitKey } from "../../ui/keys";
import { CallPreview } from "./CallPreview";
import { useAnswer } from "./useAnswer";

export function ApprovalCard({ request }: { request: RequestOpened }) {
  const { busy, answer } = useAnswer(request.request_id);
  const [reason, setReason] = useState("");
  const deny = () => answer({ decision: "deny", reason });
  return (
    <Card tone="attention" role="group" aria-label="Approval">
      <CallPreview request={request} />
      {request.reason && <div>{request.reason}</div>}
      <Actions>
        <Button look="primary" disabled={busy} onClick={() => answer({ decision: "allow" })}>
          Allow once
        </Button>
        {request.grant && (
          <Button disabled={busy} onClick={() => answer({ decision: "allow", scope: "chat" })}>
            Allow for this chat
          </Button>
        )}
        <Button disabled={busy} onClick={deny}>
          Deny
        </Button>
      </Actions>
      {request.grant && <Detail>“For this chat” covers {request.grant.label}.</Detail>}
      <TextField
        aria-label="Reason for denying"
        placeholder="Reason, if you deny"
        value={reason}
        disabled={busy}
        onChange={(event) => setReason(event.target.value)}
        onKeyDown={(event) => {
          if (isSubmitKey(event) && reason.trim()) void deny();
        }}
      />
    </Card>
  );
}
