import { useEffect, useState } from "react";
import type { ChangedFile, FileDiff } from "../../protocol/generated";
import { IconButton } from "../../ui/Button";
import { Detail } from "../../ui/Card";
import { Icon } from "../../ui/Icon";
import { CellView, DifferenceView } from "./Difference";
import css from "./paddockReview.module.css";

interface Props {
  file: ChangedFile;
  opensAtFirst: boolean;
  /** When it rises, the difference is loaded again. */
  version?: number;
  load(path: string): Promise<FileDiff>;
  discard?(file: ChangedFile): void;
}

export function FileSection({ file, opensAtFirst, version, load, discard }: Props) {
  const { path, status, old_path } = file;
  const [isOpen, setIsOpen] = useState(opensAtFirst);
  // The old one stays until the new one is there, so that a comment being written is not lost.
  const [diff, setDiff] = useState<FileDiff | Error>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: the version stands for what `load` reads
  useEffect(() => {
    let isCurrent = true;
    const keep = (loaded: FileDiff | Error) => isCurrent && setDiff(loaded);
    if (isOpen) load(path).then(keep, keep);
    return () => {
      isCurrent = false;
    };
  }, [path, isOpen, version]);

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
      {isOpen && <Body path={path} diff={diff} />}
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
  return (
    <>
      <DifferenceView difference={diff} place={`\`${path}\``} />
      {diff.cells.map((cell) => (
        <CellView key={`${cell.status}/${cell.number}`} cell={cell} path={path} />
      ))}
    </>
  );
}
