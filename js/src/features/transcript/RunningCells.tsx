import { CellLink } from "../../content/links";
import type { OutputLine, RunningCell } from "../../protocol/generated";
import { useChatId, useServer, useServerTime, useTranscript } from "../../state/hooks";
import { stopwatch } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import css from "./paddockRunning.module.css";

/** They stand below the turn and not in its work box, which may be folded or scrolled away. */
export function RunningCells() {
  const chatId = useChatId();
  const cells = useServer((state) => state.running[chatId]);
  return cells?.map((cell) => <Running key={cell.call_id} cell={cell} />);
}

function Running({ cell }: { cell: RunningCell }) {
  const { call_id, notebook, path, cell_id, number, position, total, is_waiting, lines } = cell;
  const now = useServerTime(250);
  // A call's result may arrive before the news that nothing is running.
  const hasEnded = useTranscript(
    (transcript) => (transcript.calls[call_id]?.status ?? "running") !== "running",
  );
  if (hasEnded) return null;
  const name = number === null ? "Code" : `Cell ${number}`;
  const details = [notebook, total > 1 && `${position} of ${total}`].filter(Boolean).join(" · ");
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms
    <div className={css.running} role="group" aria-label="Running cell" aria-live="off">
      <div className={css.heading}>
        <Icon name="spinner" />
        <span className={css.name}>
          {path && cell_id ? <CellLink cell={{ path, id: cell_id }}>{name}</CellLink> : name}{" "}
          {is_waiting ? "is waiting for the kernel" : "is running"}
        </span>
        <span className={css.elapsed} role="timer" aria-label="Elapsed time">
          {stopwatch(now - cell.since)}
        </span>
      </div>
      <div className={css.details}>{details}</div>
      {lines.length > 0 && (
        <figure className={css.lines} aria-label="Latest output">
          {lines.map((line, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a line is only ever replaced in its place
            <Line key={index} line={line} />
          ))}
        </figure>
      )}
    </div>
  );
}

function Line({ line: { text, progress } }: { line: OutputLine }) {
  return (
    <div>
      {progress !== null && <progress aria-label="Progress" value={progress} />}
      <div className={css.text}>{text}</div>
    </div>
  );
}
