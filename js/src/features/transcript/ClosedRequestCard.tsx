import type { ClosedRequest } from "../../state/transcript";
import { Card, Detail } from "../../ui/Card";
import { CallPreview } from "./CallPreview";

const UNANSWERED = {
  denied: "Skipped",
  cancelled: "Not answered before the turn stopped",
  expired: "This request expired, and nothing was done.",
};

export function ClosedRequestCard({ request: { opened, closed } }: { request: ClosedRequest }) {
  return (
    <Card>
      {opened.kind === "approval" && <CallPreview request={opened} />}
      {opened.questions.map((question, index) => (
        <div key={question.text}>
          <Detail>{question.text}</Detail>
          {closed.answers[index]}
        </div>
      ))}
      {closed.outcome !== "allowed" && <Detail>{UNANSWERED[closed.outcome]}</Detail>}
    </Card>
  );
}
