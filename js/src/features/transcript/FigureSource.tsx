import { skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { shownText } from "../../client/evidence";
import { evidenceApi } from "../../client/http";
import { CodeBlock, InsertCell } from "../../content/CodeBlock";
import type { Claim } from "../../protocol/generated";
import { useChatId, usePanel } from "../../state/hooks";
import { useAction } from "../../state/useAction";
import { Button, IconButton } from "../../ui/Button";
import { Actions, Card, Detail, Failure, Verbatim } from "../../ui/Card";
import css from "./paddockEvidence.module.css";
import { refetchEvidence } from "./useEvidence";

interface Props {
  claim: Claim;
  /** It is omitted if no cell is the source, or the host cannot open one. */
  showCell?(): void;
  close(): void;
}

/** What is known about one figure, with the run that it came from. */
export function FigureSource({ claim, showCell, close }: Props) {
  const chatId = useChatId();
  const { host } = usePanel();
  const card = useRef<HTMLDivElement>(null);
  const { isBusy, error, attempt } = useAction();
  const [outcome, setOutcome] = useState("");
  const outputId = claim.output_id;
  const source = useQuery({
    queryKey: ["source-output", chatId, outputId],
    queryFn: outputId ? () => evidenceApi.output(chatId, outputId) : skipToken,
  });
  useEffect(() => card.current?.focus(), []);

  const keep = attempt(async () => {
    const kept = await evidenceApi.keep(chatId, outputId ?? "");
    setOutcome(kept.summary);
    card.current?.focus();
    await refetchEvidence(chatId);
    if (kept.path) {
      await host.showCell?.({ path: kept.path, id: kept.cell_id, number: kept.cell_number });
    }
  });
  return (
    <div className={css.source}>
      <Card
        ref={card}
        role="group"
        aria-label={`Where ${shownText(claim)} came from`}
        tabIndex={-1}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.stopPropagation();
          close();
        }}
      >
        <div className={css.heading}>
          <span>
            <strong>{shownText(claim)}</strong> · <Note text={claim.note} />
          </span>
          <IconButton icon="cross" label="Close" onClick={close} />
        </div>
        {source.isLoading && <Detail>Loading the run…</Detail>}
        {source.data?.code && (
          <InsertCell value={null}>
            <CodeBlock source={source.data.code} language="" highlight={false} />
          </InsertCell>
        )}
        {source.data && (
          <>
            <Detail>The output at the time:</Detail>
            <Verbatim label="The output at the time">{source.data.text}</Verbatim>
          </>
        )}
        {claim.state === "not_found" && <Detail>Ask the agent to compute it in a cell.</Detail>}
        <Failure message={error || source.error?.message} />
        {outcome && claim.state !== "in_cell" && <div role="status">{outcome}</div>}
        {(claim.can_keep || showCell) && (
          <Actions>
            {showCell && <Button onClick={showCell}>Go to cell {claim.cell_number}</Button>}
            {claim.can_keep && (
              <Button aria-disabled={isBusy} onClick={keep}>
                Keep as cell
              </Button>
            )}
          </Actions>
        )}
      </Card>
    </div>
  );
}

/** Names come in backticks. Nothing else in a note is Markdown. */
function Note({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
