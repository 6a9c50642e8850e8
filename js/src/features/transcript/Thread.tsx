import { useEffect } from "react";
import { InsertCell } from "../../content/CodeBlock";
import { FilesContext } from "../../content/links";
import {
  useChatField,
  useIsRunning,
  useOutgoing,
  usePanel,
  useTranscript,
  useView,
} from "../../state/hooks";
import { IconButton } from "../../ui/Button";
import { Detail } from "../../ui/Card";
import { useFollow } from "../../ui/useFollow";
import { ApprovalCard } from "./ApprovalCard";
import { Bubble } from "./Bubble";
import { BudgetCard } from "./BudgetCard";
import { Entries } from "./Entries";
import { OlderTurns } from "./OlderTurns";
import { PlanCard } from "./PlanCard";
import css from "./paddockThread.module.css";
import { QuestionCard } from "./QuestionCard";
import { useFiles } from "./useFiles";
import { useTarget } from "./useTarget";

const CARDS = {
  approval: ApprovalCard,
  question: QuestionCard,
  plan: PlanCard,
  budget: BudgetCard,
};

export function Thread() {
  const { scroller, content, following, follow, leave } = useFollow();
  const running = useIsRunning();
  const outgoing = useOutgoing();
  const lastSent = outgoing.at(-1)?.id;
  const isLoading = useTranscript((transcript) => transcript.seq === 0) && !lastSent;
  const queues = (useChatField("status") ?? "idle") !== "idle";
  const hasTurn = useTranscript((transcript) => transcript.openTurns.length > 0);
  const hasNotebook = useView((view) => view.focus !== null);
  const { insertCell } = usePanel().host;

  useTarget(scroller, leave);
  useEffect(() => {
    if (lastSent) follow();
  }, [lastSent, follow]);

  return (
    <div className={css.thread}>
      <div
        ref={scroller}
        className={css.scroller}
        role="log"
        aria-label="Transcript"
        aria-busy={running}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
      >
        <div ref={content} className={css.content}>
          <FilesContext value={useFiles()}>
            {isLoading && <Detail>Loading the chat…</Detail>}
            <InsertCell value={(hasNotebook && insertCell) || null}>
              <OlderTurns scroller={scroller} />
              <Entries />
            </InsertCell>
            <PendingRequests />
            {!(queues && hasTurn) &&
              outgoing.map(({ id, text, files, focus }) => (
                <Bubble key={id} text={text} files={files} focus={focus ? [focus] : []} />
              ))}
          </FilesContext>
        </div>
      </div>
      {!following && (
        <div className={css.jump}>
          <IconButton icon="down" label="Jump to the latest" look="plain" onClick={follow} />
        </div>
      )}
    </div>
  );
}

function PendingRequests() {
  const pending = useTranscript((transcript) => transcript.pending);
  return pending.map((request) => {
    const Request = CARDS[request.kind];
    return <Request key={request.request_id} request={request} />;
  });
}
