import { type ReactNode, useState } from "react";
import type { CellDiff } from "../../protocol/generated";
import { IconButton } from "../../ui/Button";
import { counted } from "../../ui/format";
import { Comment, DifferenceView } from "./Difference";
import css from "./paddockReview.module.css";
import { RevertCellDialog } from "./RevertCellDialog";

interface Props {
  path: string;
  /** Set for a turn's changes, and not for the review. */
  turnId?: string;
  canRevert: boolean;
}

/** A notebook's changed cells: first those whose code changed, and then those that only ran. */
export function Cells(props: Props & { cells: CellDiff[]; hidesOutputOnly: boolean }) {
  const { cells, hidesOutputOnly, ...rest } = props;
  const edited = cells.filter((cell) => !cell.is_output_only);
  const rerun = cells.filter((cell) => cell.is_output_only);
  const viewOf = (cell: CellDiff) => (
    <CellView key={`${cell.status}/${cell.number}`} cell={cell} {...rest} />
  );
  return (
    <>
      {edited.length > 0 && (
        <Group title="Code changed" detail={counted(edited.length, "cell")}>
          {edited.map(viewOf)}
        </Group>
      )}
      {rerun.length > 0 && (
        <Group
          title="Only the output changed"
          detail={counted(rerun.length, "cell") + (hidesOutputOnly ? ", hidden" : "")}
        >
          {hidesOutputOnly ? [] : rerun.map(viewOf)}
        </Group>
      )}
    </>
  );
}

function Group(props: { title: string; detail: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms
    <div role="group" aria-label={props.title}>
      <div className={css.groupBar}>
        {props.title} <small>{props.detail}</small>
      </div>
      {props.children}
    </div>
  );
}

function CellView({ cell, path, turnId, canRevert }: Props & { cell: CellDiff }) {
  const [isCommenting, setIsCommenting] = useState(false);
  // The dialog keeps the change that it was opened for, even if the review is loaded again.
  const [reverting, setReverting] = useState<CellDiff | null>(null);
  const [revertedKey, setRevertedKey] = useState<string | null>(null);
  const { number, cell_id, status, revert_key } = cell;
  const name = `${status === "deleted" ? "the deleted cell" : "cell"} ${number}`;
  const place = `\`${path}\`, ${name}${cell_id ? ` (id ${cell_id})` : ""}`;
  // A turn's changes go on showing a reverted cell, and the review drops it.
  const isReverted = turnId && revertedKey !== null && revertedKey === revert_key;
  return (
    <div className={css.cell}>
      <div className={css.cellBar}>
        <span>
          Cell {number} {!cell.is_output_only && <small>{status}</small>}
        </span>
        <small role="status">{isReverted && "Reverted"}</small>
        <IconButton
          icon="comment"
          label={`Comment on ${name}`}
          onClick={() => setIsCommenting(!isCommenting)}
        />
        {canRevert && revert_key && (
          <IconButton icon="undo" label={`Revert ${name}`} onClick={() => setReverting(cell)} />
        )}
      </div>
      {isCommenting && <Comment about={`${place}:`} cancel={() => setIsCommenting(false)} />}
      <DifferenceView difference={cell} place={place} />
      {reverting && (
        <RevertCellDialog
          cell={reverting}
          file={path}
          turnId={turnId}
          reverted={() => setRevertedKey(reverting.revert_key)}
          closed={() => setReverting(null)}
        />
      )}
    </div>
  );
}
