import { Fragment, type KeyboardEvent, useState } from "react";
import type { CellDiff, DiffLine, FileDiff } from "../../protocol/generated";
import { useSend } from "../../state/hooks";
import { Detail } from "../../ui/Card";
import { InlineTextForm } from "../../ui/InlineTextForm";
import { Outputs } from "./Outputs";
import css from "./paddockReview.module.css";

/** `place` describes the file or cell in the comments that are sent to the agent. */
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
      {(before || after) && <Outputs before={before} after={after} />}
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

export function Comment({ about, cancel }: { about: string; cancel(): void }) {
  const send = useSend();
  const [status, setStatus] = useState("");
  const submit = async (words: string) => {
    setStatus(`Sending: ${words}`);
    const isSent = await send({ text: `About ${about}\n\n${words}`, files: [], typed: true });
    setStatus(
      isSent
        ? `Sent to the agent: ${words}`
        : "Not sent. Your comment is in the chat's message box.",
    );
  };
  return (
    <div className={css.comment}>
      {status ? (
        <div role="status">{status}</div>
      ) : (
        <InlineTextForm label="Comment" action="Send comment" submit={submit} cancel={cancel} />
      )}
    </div>
  );
}
