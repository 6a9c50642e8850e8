import { Fragment, type KeyboardEvent, useState } from "react";
import type { CellDiff, DiffLine, FileDiff, Shown } from "../../protocol/generated";
import { useSend } from "../../state/hooks";
import { IconButton } from "../../ui/Button";
import { Detail } from "../../ui/Card";
import { WordsForm } from "../../ui/WordsForm";
import css from "./paddockReview.module.css";

export function CellView({ cell, path }: { cell: CellDiff; path: string }) {
  const [isCommenting, setIsCommenting] = useState(false);
  const { number, cell_id, status } = cell;
  const name = `${status === "deleted" ? "the deleted cell" : "cell"} ${number}`;
  const place = `\`${path}\`, ${name}${cell_id ? ` (id ${cell_id})` : ""}`;
  return (
    <div className={css.cell}>
      <div className={css.cellBar}>
        <span>
          Cell {number} <small>{status}</small>
        </span>
        <IconButton
          icon="comment"
          label={`Comment on ${name}`}
          onClick={() => setIsCommenting(!isCommenting)}
        />
      </div>
      {isCommenting && <Comment about={`${place}:`} cancel={() => setIsCommenting(false)} />}
      <DifferenceView difference={cell} place={place} />
    </div>
  );
}

/** `place` names the file or the cell for the agent. */
export function DifferenceView({
  difference,
  place,
}: {
  difference: FileDiff | CellDiff;
  place: string;
}) {
  const { note, lines, before, after } = difference;
  return (
    <>
      {note && (
        <div className={css.note}>
          <Detail>{note}</Detail>
        </div>
      )}
      {lines.length > 0 && <Lines lines={lines} place={place} />}
      {(before || after) && (
        <div className={css.sides}>
          {before && <Side name="Before" shown={before} />}
          <Side name="After" shown={after} />
        </div>
      )}
    </>
  );
}

function Lines({ lines, place }: { lines: DiffLine[]; place: string }) {
  const [commented, setCommented] = useState<string | null>(null);
  return (
    <div className={css.lines}>
      {lines.map(({ mark, number, text }, index) => {
        const key = mark + number;
        const name = `${mark === "-" ? "the removed line" : "line"} ${number}`;
        if (mark === "@") return <div key={key} className={css.gap} />;
        return (
          <Fragment key={key}>
            <div className={css.line} data-mark={mark}>
              <button
                type="button"
                aria-label={`Comment on ${name}`}
                tabIndex={index === 0 ? 0 : -1}
                onKeyDown={stepToLine}
                onClick={() => setCommented(commented === key ? null : key)}
              >
                {number}
              </button>
              <span>{mark + text}</span>
            </div>
            {commented === key && (
              <Comment about={`${place}, ${name}:\n> ${text}`} cancel={() => setCommented(null)} />
            )}
          </Fragment>
        );
      })}
    </div>
  );
}

/** Tab enters the lines once, and the arrows move among them. */
function stepToLine(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const all = event.currentTarget
    .closest(`.${css.lines}`)
    ?.querySelectorAll<HTMLElement>("[data-mark] > button");
  const buttons = [...(all ?? [])];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}

function Comment({ about, cancel }: { about: string; cancel(): void }) {
  const send = useSend();
  const [sent, setSent] = useState("");
  const submit = (words: string) => {
    send({ text: `About ${about}\n\n${words}`, files: [], typed: true });
    setSent(words);
  };
  return (
    <div className={css.comment}>
      {sent ? (
        <div role="status">Sent to the agent: {sent}</div>
      ) : (
        <WordsForm label="Comment" action="Send comment" submit={submit} cancel={cancel} />
      )}
    </div>
  );
}

function Side({ name, shown }: { name: string; shown: Shown | null }) {
  return (
    <figure>
      <figcaption>{shown ? name : `${name}: nothing`}</figcaption>
      {shown?.text && <pre>{shown.text}</pre>}
      {shown?.pictures.map((address, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two pictures may be the same
        <img key={index} src={address} alt={name} />
      ))}
    </figure>
  );
}
