import { type QueryKey, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useRefetchOnChange } from "../../client/queries";
import type { ChangedFile, FileDiff } from "../../protocol/generated";
import { IconButton } from "../../ui/Button";
import { Detail } from "../../ui/Card";
import { Icon } from "../../ui/Icon";
import { Cells } from "./Cells";
import { DifferenceView } from "./Difference";
import css from "./paddockReview.module.css";

interface Props {
  file: ChangedFile;
  isInitiallyOpen: boolean;
  hidesOutputOnly: boolean;
  /** Set for a turn's changes, and not for the review. */
  turnId?: string;
  /** When this changes, the diff is loaded again. */
  version?: number;
  /** Identifies the comparison that `load` reads from. */
  queryKey: QueryKey;
  load(path: string): Promise<FileDiff>;
  discard?(file: ChangedFile): void;
}

export function FileSection(props: Props) {
  const { file, isInitiallyOpen, hidesOutputOnly, turnId, version, queryKey, load, discard } =
    props;
  const { path, status, old_path } = file;
  const [isOpen, setIsOpen] = useState(isInitiallyOpen);
  const diffKey = [...queryKey, path];
  const { data, error } = useQuery({
    queryKey: diffKey,
    queryFn: () => load(path),
    enabled: isOpen,
  });
  // The old diff stays until the new one arrives, so that a half-written comment is not lost.
  useRefetchOnChange(diffKey, version);

  return (
    <article className={css.file} aria-label={path}>
      <div className={css.fileBar}>
        <button type="button" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <Icon name={isOpen ? "expand" : "right"} />
          <span>
            {path} <small>{old_path ? `was ${old_path}` : status}</small>
          </span>
        </button>
        {discard && (
          <IconButton icon="undo" label={`Discard ${path}`} onClick={() => discard(file)} />
        )}
      </div>
      {isOpen && <Body path={path} diff={error ?? data} />}
      {isOpen && data && !error && (
        <Cells
          cells={data.cells}
          path={path}
          turnId={turnId}
          canRevert={status !== "deleted"}
          hidesOutputOnly={hidesOutputOnly}
        />
      )}
    </article>
  );
}

function Body({ path, diff }: { path: string; diff?: FileDiff | Error }) {
  if (!diff || diff instanceof Error) {
    return (
      <div className={css.note}>
        <Detail>{diff?.message ?? "Comparing…"}</Detail>
      </div>
    );
  }
  return <DifferenceView difference={diff} place={`\`${path}\``} />;
}
