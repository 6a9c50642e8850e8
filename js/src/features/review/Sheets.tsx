import { useState } from "react";
import { changesApi } from "../../client/http";
import type { ChangedFile, ChangeList, FileDiff } from "../../protocol/generated";
import { useChatId, useFolder, useIsRunning, usePanel, useReloadFiles } from "../../state/hooks";
import { refreshReviews, useReview } from "../../state/useReview";
import { closeSheet } from "../../state/view";
import { Button } from "../../ui/Button";
import { Card, Detail } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";
import { SheetFrame } from "../../ui/SheetFrame";
import { useLoaded } from "../../ui/useLoaded";
import { FileSection } from "./FileSection";
import { PullRequestDialog } from "./PullRequestDialog";

const OPEN_AT_FIRST = 8;

export function Changes({ turnId }: { turnId: string }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const { value, error } = useLoaded(turnId, () => changesApi.ofTurn(chatId, turnId));
  const rewind = () => view.setState({ sheet: null, question: { kind: "rewind", stepId: turnId } });
  const action = (
    <Button disabled={useIsRunning() || !value} onClick={rewind}>
      Rewind step
    </Button>
  );
  return (
    <SheetFrame wide close={() => closeSheet(view)} title="Changes" action={action}>
      <Files
        list={value}
        error={error}
        load={(file) => changesApi.turnDiff(chatId, turnId, file)}
      />
    </SheetFrame>
  );
}

export function Review() {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const { review, error, version } = useReview();
  const [doomed, setDoomed] = useState<ChangedFile | null>(null);
  const [isPublishing, setIsPublishing] = useState(false);
  const reloadFiles = useReloadFiles();
  const discard = async ({ path, old_path }: ChangedFile) => {
    await changesApi.discard(chatId, folder, { file: path });
    reloadFiles([path, old_path ?? path]);
    refreshReviews();
  };
  return (
    <SheetFrame
      wide
      close={() => closeSheet(view)}
      title="Review"
      action={<Button onClick={() => setIsPublishing(true)}>Pull request…</Button>}
    >
      <Files
        list={review}
        error={error}
        version={version}
        load={(file) => changesApi.reviewDiff(chatId, folder, file)}
        discard={setDoomed}
      />
      {isPublishing && <PullRequestDialog closed={() => setIsPublishing(false)} />}
      {doomed && (
        <Dialog
          title={`Discard “${doomed.path}”?`}
          action="Discard"
          final
          act={() => discard(doomed)}
          closed={() => setDoomed(null)}
        >
          <p>
            {doomed.status === "added"
              ? "It was never committed, so it is deleted."
              : "It goes back to the last commit."}{" "}
            This cannot be undone.
          </p>
        </Dialog>
      )}
    </SheetFrame>
  );
}

interface FilesProps {
  list?: ChangeList;
  error?: Error;
  version?: number;
  load(path: string): Promise<FileDiff>;
  discard?(file: ChangedFile): void;
}

function Files({ list, error, ...rest }: FilesProps) {
  if (error) return <Card tone="failure">{error.message}</Card>;
  if (!list) return <Detail>Looking at the files…</Detail>;
  if (list.count === 0) return <Detail>Everything is committed.</Detail>;
  const unlisted = list.count - list.files.length;
  return (
    <>
      <Detail>{counted(list.count, "file")}. Press a line's number to comment on it.</Detail>
      {list.files.map((file, index) => (
        <FileSection key={file.path} file={file} opensAtFirst={index < OPEN_AT_FIRST} {...rest} />
      ))}
      {unlisted > 0 && <Detail>and {counted(unlisted, "more file")}</Detail>}
    </>
  );
}
