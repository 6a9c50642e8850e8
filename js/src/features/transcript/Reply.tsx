import { type ReactNode, useContext, useRef, useState } from "react";
import { cellOf, groupDoubts, plainNote, shownText } from "../../client/evidence";
import { messageOf } from "../../client/http";
import { CellLink } from "../../content/links";
import { FigureContext, Markdown } from "../../content/Markdown";
import type { CellMention, Claim } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import type { Prose } from "../../state/transcript";
import { FigureSource } from "./FigureSource";
import css from "./paddockEvidence.module.css";
import { ClaimsContext } from "./useEvidence";

const FIGURES_NAMED = 6;

/** The agent's prose, with links to cells, marks on figures, and a line on the doubtful ones. */
export function Reply({ prose, live }: { prose: Prose; live: boolean }) {
  const { host, view } = usePanel();
  const claims = useContext(ClaimsContext).get(prose.id);
  const [openAt, setOpenAt] = useState<number | null>(null);
  const opener = useRef<HTMLElement | null>(null);
  const open = claims?.find((claim) => claim.start === openAt);
  const marks = marksOf(claims ?? [], prose.mentions ?? []);
  const hasMarks = marks.length > 0;

  const showCell = (claim: Claim) => {
    const cell = cellOf(claim);
    const report = (error: unknown) => view.setState({ error: messageOf(error) });
    return cell && host.showCell ? () => void host.showCell?.(cell).catch(report) : undefined;
  };
  const figure = (claim: Claim, children: ReactNode) => {
    const goToCell = claim.state === "in_cell" ? showCell(claim) : undefined;
    return (
      <button
        key={claim.start}
        type="button"
        className={css.figure}
        data-evidence={claim.state}
        title={plainNote(claim)}
        aria-expanded={goToCell ? undefined : claim === open}
        onClick={(event) => {
          if (goToCell) return goToCell();
          opener.current = event.currentTarget;
          setOpenAt(claim === open ? null : claim.start);
        }}
      >
        {children}
      </button>
    );
  };
  const renderFigure = (index: number, children: ReactNode, isInLink: boolean) => {
    const mark = marks[index];
    if (!mark) return children;
    if (!("state" in mark)) {
      const cell = { path: mark.path, id: mark.cell_id };
      return isInLink ? children : <CellLink cell={cell}>{children}</CellLink>;
    }
    if (!isInLink) return figure(mark, children);
    return (
      <span className={css.figure} data-evidence={mark.state} title={plainNote(mark)}>
        {children}
      </span>
    );
  };
  const close = () => {
    setOpenAt(null);
    opener.current?.focus();
  };

  const doubts = groupDoubts(claims ?? []);
  return (
    <>
      <FigureContext value={hasMarks ? renderFigure : null}>
        <Markdown text={prose.text} live={live} figures={hasMarks ? marks : undefined} />
      </FigureContext>
      {doubts.length > 0 && (
        <div className={css.doubts} role="note" aria-label="Doubtful figures">
          {doubts.map(({ heading, claims: named }) => (
            <span key={heading}>
              {heading}:{" "}
              {named
                .slice(0, FIGURES_NAMED)
                .flatMap((claim, index) => [index ? ", " : "", figure(claim, shownText(claim))])}
              {named.length > FIGURES_NAMED && ` and ${named.length - FIGURES_NAMED} more`}
            </span>
          ))}
        </div>
      )}
      {open && (
        <FigureSource key={open.start} claim={open} showCell={showCell(open)} close={close} />
      )}
    </>
  );
}

/** In the order of the text. Where both claim the same words, the figure keeps its mark. */
function marksOf(claims: Claim[], mentions: CellMention[]): Array<Claim | CellMention> {
  const end = (mark: Claim | CellMention) => mark.start + mark.text.length;
  const isFree = (mention: CellMention) =>
    claims.every((claim) => end(claim) <= mention.start || end(mention) <= claim.start);
  return [...claims, ...mentions.filter(isFree)].sort((one, other) => one.start - other.start);
}
