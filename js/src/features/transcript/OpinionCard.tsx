import { opinionsApi } from "../../client/http";
import type { SecondOpinion } from "../../protocol/generated";
import { useCommand, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";
import { counted } from "../../ui/format";
import { FindingItem } from "./FindingItem";
import css from "./paddockOpinion.module.css";

const UNFINISHED = {
  stopped: "The review was stopped before it finished.",
  interrupted: "The review was interrupted when the server stopped.",
  failed: "The review failed.",
};

/** `askAgain` is omitted if the turn has a later opinion, or the chat cannot go on. */
export function OpinionCard({ opinion, askAgain }: { opinion: SecondOpinion; askAgain?(): void }) {
  const { id, reviewer, status, failure, summary, findings } = opinion;
  const { view } = usePanel();
  const command = useCommand();
  const stop = () => {
    // This button is about to go, and would take the keyboard's focus with it.
    requestFocus(view);
    void command((chatId) => opinionsApi.stop(chatId, id));
  };
  const title = `Second opinion from ${reviewer.name}`;
  const isUnfinished = status !== "running" && status !== "completed";
  return (
    <Card role="group" aria-label={title} tone={status === "failed" ? "failure" : "neutral"}>
      <div className={css.heading}>
        <strong>{title}</strong>
        {status === "running" && <Detail>Reviewing…</Detail>}
        {status === "completed" && (
          <Detail>
            {findings.length > 0 ? counted(findings.length, "finding") : "No problems found"}
          </Detail>
        )}
        {status === "running" && <Button onClick={stop}>Stop review</Button>}
      </div>
      {isUnfinished && (
        <div>
          {UNFINISHED[status]} {failure?.message}
        </div>
      )}
      {failure?.remedy && <Detail>{failure.remedy}</Detail>}
      {summary && (
        <div className={css.text}>
          {isUnfinished ? <Detail>It had written: “{summary}”</Detail> : summary}
        </div>
      )}
      {findings.length > 0 && (
        <ol className={css.findings}>
          {findings.map((shown, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes its order
            <FindingItem key={index} opinionId={id} index={index} shown={shown} />
          ))}
        </ol>
      )}
      {isUnfinished && askAgain && (
        <Actions>
          <Button onClick={askAgain}>Ask again</Button>
        </Actions>
      )}
    </Card>
  );
}
