import { useState } from "react";
import { Highlighted } from "../../content/Highlighted";
import type { RequestOpened } from "../../protocol/generated";
import { Button } from "../../ui/Button";
import { Detail, ScrollingList, Verbatim } from "../../ui/Card";
import { counted } from "../../ui/format";
import css from "./paddockCodeToRun.module.css";

const MOST_CELLS_UNFOLDED = 2;

/** All the code that a request would run. A long list is folded, and never shortened. */
export function CodeToRun({ request }: { request: RequestOpened }) {
  // A request that an earlier release stored has neither numbers nor a language.
  const { code: cells, cell_numbers: numbers = [], language = "" } = request;
  const everyCell = new Set(cells.keys());
  const [unfolded, setUnfolded] = useState(
    cells.length > MOST_CELLS_UNFOLDED ? new Set<number>() : everyCell,
  );
  if (cells.length === 1) {
    return (
      <>
        {numbers.length > 0 && <Detail>Cell {numbers[0]}</Detail>}
        <Code source={cells[0] ?? ""} language={language} />
      </>
    );
  }
  const isAllUnfolded = unfolded.size === cells.length;
  const setFold = (index: number, isOpen: boolean) =>
    setUnfolded((before) => {
      if (before.has(index) === isOpen) return before;
      const after = new Set(before);
      if (isOpen) after.add(index);
      else after.delete(index);
      return after;
    });
  return (
    <>
      <div className={css.heading}>
        <Detail>{counted(cells.length, "cell")}, in this order:</Detail>
        <Button look="link" onClick={() => setUnfolded(isAllUnfolded ? new Set() : everyCell)}>
          {isAllUnfolded ? "Fold all" : "Unfold all"}
        </Button>
      </div>
      <ScrollingList label="Cells to run">
        {cells.map((source, index) => (
          <details
            // biome-ignore lint/suspicious/noArrayIndexKey: a request never changes
            key={index}
            className={css.cell}
            open={unfolded.has(index)}
            onToggle={(event) => setFold(index, event.currentTarget.open)}
          >
            <Summary source={source} number={numbers[index]} language={language} />
            <Code source={source} language={unfolded.has(index) ? language : ""} />
          </details>
        ))}
      </ScrollingList>
    </>
  );
}

function Summary(props: { source: string; number?: number; language: string }) {
  const lines = props.source.trim().split("\n");
  return (
    <summary>
      <span className={css.number}>{props.number ? `Cell ${props.number}` : "Cell"}</span>{" "}
      <span className={css.firstLine}>
        <Highlighted source={lines[0] ?? ""} language={props.language} />
      </span>{" "}
      <span className={css.length}>{counted(lines.length, "line")}</span>
    </summary>
  );
}

function Code({ source, language }: { source: string; language: string }) {
  return (
    <Verbatim label="Code">
      <div className={css.code}>
        <Highlighted source={source} language={language} />
      </div>
    </Verbatim>
  );
}
