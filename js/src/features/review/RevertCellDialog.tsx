import { useQuery } from "@tanstack/react-query";
import { cellsApi } from "../../client/http";
import type { CellDiff, CellRevertPlan } from "../../protocol/generated";
import { useChatId, useFolder } from "../../state/hooks";
import { refreshReviews } from "../../state/useReview";
import { Failure, Verbatim } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";

interface Props {
  cell: CellDiff;
  file: string;
  /** The turn whose change is reverted. Without one, the cell goes back to the last commit. */
  turnId?: string;
  reverted(): void;
  closed(): void;
}

export function RevertCellDialog({ cell, file, turnId, reverted, closed }: Props) {
  const source = { chat: useChatId(), turn: turnId, folder: useFolder() };
  const key = cell.revert_key ?? "";
  const {
    data: plan,
    error,
    refetch,
  } = useQuery({
    queryKey: ["cell-revert-plan", source, file, key],
    queryFn: () => cellsApi.revertPlan(source, file, key),
  });
  const revert = async () => {
    try {
      await cellsApi.revert(source, { file, key, seen: plan?.seen ?? "" });
      reverted();
    } catch (refusal) {
      // The cell may have changed while this dialog was open, and the user must see how.
      void refetch();
      throw refusal;
    } finally {
      refreshReviews();
    }
  };
  const losesWork = plan?.state === "changed_since" || plan?.state === "run_since";
  return (
    <Dialog
      title={`Revert ${cell.status === "deleted" ? "the deleted cell" : "cell"} ${cell.number}?`}
      action={losesWork ? "Revert anyway" : "Revert"}
      final
      ready={!!plan && !error && plan.state !== "reverted"}
      act={revert}
      closed={closed}
    >
      {error ? (
        <Failure message={error.message} />
      ) : (
        <Consequences
          cell={cell}
          plan={plan}
          when={turnId ? "before this turn" : "at the last commit"}
        />
      )}
    </Dialog>
  );
}

function Consequences(props: { cell: CellDiff; plan?: CellRevertPlan; when: string }) {
  const { cell, plan, when } = props;
  if (!plan) return <p>Looking at the cell…</p>;
  if (plan.state === "reverted") return <p>The cell is already as it was {when}.</p>;
  const hasMoved = plan.number !== null && plan.number !== cell.number;
  return (
    <>
      <p>
        {hasMoved && `It is now cell ${plan.number}. `}
        {effectOf(cell, plan, when)} The kernel's variables stay as they are.
      </p>
      {plan.state === "run_since" && (
        <p>
          <strong>Its outputs have changed since.</strong> The newer ones would be lost.
        </p>
      )}
      {plan.state === "changed_since" && plan.number === null && (
        <p>
          <strong>It has been deleted since.</strong> It would come back.
        </p>
      )}
      {plan.state === "changed_since" && plan.number !== null && (
        <>
          <p>
            <strong>It has been edited since.</strong> This is what would be lost:
          </p>
          <Verbatim label="The cell now">{plan.source}</Verbatim>
        </>
      )}
    </>
  );
}

function effectOf({ status }: CellDiff, plan: CellRevertPlan, when: string): string {
  if (status === "added") return `The cell was not there ${when}, so it is deleted.`;
  if (status === "deleted" && plan.number === null) return `The cell comes back as it was ${when}.`;
  return `The cell gets the code and outputs that it had ${when}.`;
}
