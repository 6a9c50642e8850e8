import { useEffect } from "react";
import { InsertCell } from "../../content/CodeBlock";
import { FilesContext } from "../../content/links";
import {
  useChatField,
  useChatId,
  useIsRunning,
  useOutgoing,
  usePanel,
  useTranscript,
  useView,
} from "../../state/hooks";
import { Button, IconButton } from "../../ui/Button";
import { Detail } from "../../ui/Card";
import { useStickToBottom } from "../../ui/useStickToBottom";
import { ApprovalCard } from "./ApprovalCard";
import { Bubble } from "./Bubble";
import { BudgetCard } from "./BudgetCard";
import { Entries } from "./Entries";
import { OlderTurns } from "./OlderTurns";
import { PlanCard } from "./PlanCard";
import css from "./paddockThread.module.css";
import { QuestionCard } from "./QuestionCard";
import { RunningCells } from "./RunningCells";
import { ClaimsContext, refetchEvidence, useEvidence } from "./useEvidence";
import { useFiles } from "./useFiles";
import { OpinionsContext, refetchOpinions, useOpinions } from "./useOpinions";
import { useScrollToTarget } from "./useScrollToTarget";

const CARDS = {
  approval: ApprovalCard,
  question: QuestionCard,
  plan: PlanCard,
  budget: BudgetCard,
};

export function Thread() {
  const { scroller, content, following, follow, leave } = useStickToBottom();
  const running = useIsRunning();
  const outgoing = useOutgoing();
  const lastSent = outgoing.at(-1)?.id;
  const isLoading = useTranscript((transcript) => transcript.seq === 0) && !lastSent;
  const queues = (useChatField("status") ?? "idle") !== "idle";
  const hasTurn = useTranscript((transcript) => transcript.openTurns.length > 0);
  const hasNotebook = useView((view) => view.focus !== null);
  const { insertCell } = usePanel().host;
  const chatId = useChatId();
  const evidence = useEvidence(scroller);
  const { opinions, error: opinionsError } = useOpinions();

  useScrollToTarget(scroller, leave);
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
              <ClaimsContext value={evidence.claims}>
                <OpinionsContext value={opinions}>
                  <OlderTurns scroller={scroller} />
                  <Entries />
                </OpinionsContext>
              </ClaimsContext>
            </InsertCell>
            {evidence.error && (
              <Detail>
                The figures are not marked. {evidence.error.message}{" "}
                <Button look="link" onClick={() => refetchEvidence(chatId)}>
                  Check the figures again
                </Button>
              </Detail>
            )}
            {opinionsError && (
              <Detail>
                The second opinions could not be loaded. {opinionsError.message}{" "}
                <Button look="link" onClick={() => refetchOpinions(chatId)}>
                  Load them again
                </Button>
              </Detail>
            )}
            <RunningCells />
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
