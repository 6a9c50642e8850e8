import { useContext, useState } from "react";
import type { TurnEnded } from "../../protocol/generated";
import { useChatField, usePanel } from "../../state/hooks";
import type { Turn } from "../../state/transcript";
import { requestFocus } from "../../state/view";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { Ending } from "./Ending";
import { OpinionCard } from "./OpinionCard";
import { OpinionDialog } from "./OpinionDialog";
import css from "./paddockOpinion.module.css";
import { OpinionsContext } from "./useOpinions";

const LABEL = "Second opinion";

/** How a turn ended, the button that asks for a second opinion, and the opinions on it. */
export function TurnFooter(props: { turn: Turn; ending: TurnEnded; isLatest: boolean }) {
  const { turn, ending, isLatest } = props;
  const { view } = usePanel();
  const [isAsking, setIsAsking] = useState(false);
  const isRetired = useChatField("retired");
  const opinions = useContext(OpinionsContext).filter(({ turn_id }) => turn_id === turn.id);
  const latest = opinions.at(-1);
  // A review that gave nothing is of no interest once another has been asked for.
  const shown = opinions.filter(
    (one) => one === latest || one.status === "completed" || one.findings.length > 0,
  );
  const canAsk = !isRetired && turn.items.length > 0;
  const ask = () => setIsAsking(true);
  const closed = (hasStarted: boolean) => {
    setIsAsking(false);
    // The button that opened the dialog is gone if the review has begun.
    if (hasStarted) requestFocus(view);
  };
  return (
    <>
      <Ending ending={ending} costUsd={turn.costUsd} isLatest={isLatest}>
        {canAsk && (!latest || latest.status === "completed") && (
          <span className={css.ask}>
            {/* A long chat would repeat the words under every turn, so only the latest has them. */}
            <Button
              look={isLatest ? "plain" : "quiet"}
              aria-label={LABEL}
              title={LABEL}
              onClick={ask}
            >
              <Icon name="magnifier" />
              {isLatest && LABEL}
            </Button>
          </span>
        )}
      </Ending>
      {shown.map((opinion) => (
        <OpinionCard
          key={opinion.id}
          opinion={opinion}
          askAgain={canAsk && opinion === latest ? ask : undefined}
        />
      ))}
      {isAsking && <OpinionDialog turnId={turn.id} closed={closed} />}
    </>
  );
}
