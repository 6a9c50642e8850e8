import type { ClosedRequest } from "../../state/transcript";
import { Card, Detail } from "../../ui/Card";
import { CallPreview } from "./CallPreview";
import { PlanText } from "./PlanCard";

const UNANSWERED = {
  denied: "Skipped",
  cancelled: "Not answered before the turn stopped",
  expired: "This request expired, and nothing was done.",
};

export function ClosedRequestCard({ request: { opened, closed } }: { request: ClosedRequest }) {
  if (opened.kind === "plan") {
    return (
      <Card>
        <PlanText request={opened} />
        <Detail>{verdictOn(closed)}</Detail>
      </Card>
    );
  }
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

function verdictOn({ outcome, reason }: ClosedRequest["closed"]): string {
  if (outcome === "allowed") return "Approved";
  if (outcome !== "denied") return UNANSWERED[outcome];
  return reason ? `You asked for a change: ${reason}` : "Rejected";
}
