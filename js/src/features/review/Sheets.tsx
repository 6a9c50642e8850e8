import { type QueryKey, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { changesApi } from "../../client/http";
import { browserStorage } from "../../client/storage";
import type { ChangedFile, ChangeList, FileDiff } from "../../protocol/generated";
import { useChatId, useFolder, useIsRunning, usePanel } from "../../state/hooks";
import { refreshReviews, useReview } from "../../state/useReview";
import { Button } from "../../ui/Button";
import { Card, Checkbox, Detail } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";
import { FileSection } from "./FileSection";
import { Frame } from "./Frame";
import { PullRequestDialog } from "./PullRequestDialog";
import css from "./paddockReview.module.css";

const INITIALLY_OPEN_FILES = 8;
const HIDES_OUTPUT_ONLY_KEY = "hides-output-only";

export function Changes({ turnId }: { turnId: string }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const { data: value, error } = useQuery({
    queryKey: ["turn-changes", chatId, turnId],
    queryFn: () => changesApi.ofTurn(chatId, turnId),
  });
  const rewind = () => view.setState({ sheet: null, dialog: { kind: "rewind", stepId: turnId } });
  const action = (
    <Button disabled={useIsRunning() || !value} onClick={rewind}>
      Rewind step
    </Button>
  );
  return (
    <Frame title="Changes" action={action}>
      <Files
        list={value}
        turnId={turnId}
        error={error}
        queryKey={["turn-diff", chatId, turnId]}
        load={(file) => changesApi.turnDiff(chatId, turnId, file)}
      />
    </Frame>
  );
}

export function Review() {
  const chatId = useChatId();
  const folder = useFolder();
  const { review, error, version } = useReview();
  const [fileToDiscard, setFileToDiscard] = useState<ChangedFile | null>(null);
  const [isPublishing, setIsPublishing] = useState(false);
  const { host } = usePanel();
  const discard = async ({ path }: ChangedFile) => {
    await changesApi.discard(chatId, folder, { file: path });
    host.refreshFileBrowser?.();
    refreshReviews();
  };
  return (
    <Frame
      title="Review"
      action={<Button onClick={() => setIsPublishing(true)}>Pull request…</Button>}
    >
      <Files
        list={review}
        error={error}
        version={version}
        queryKey={["review-diff", chatId, folder]}
        load={(file) => changesApi.reviewDiff(chatId, folder, file)}
        discard={setFileToDiscard}
      />
      {isPublishing && <PullRequestDialog closed={() => setIsPublishing(false)} />}
      {fileToDiscard && (
        <Dialog
          title={`Discard “${fileToDiscard.path}”?`}
          action="Discard"
          final
          act={() => discard(fileToDiscard)}
          closed={() => setFileToDiscard(null)}
        >
          <p>
            {fileToDiscard.status === "added"
              ? "It was never committed, so it is deleted."
              : "It goes back to the last commit."}{" "}
            This cannot be undone.
          </p>
        </Dialog>
      )}
    </Frame>
  );
}

interface FilesProps {
  list?: ChangeList;
  turnId?: string;
  error: Error | null;
  queryKey: QueryKey;
  version?: number;
  load(path: string): Promise<FileDiff>;
  discard?(file: ChangedFile): void;
}

function Files({ list, error, ...rest }: FilesProps) {
  const [hidesOutputOnly, setHidesOutputOnly] = useState(
    browserStorage.get(HIDES_OUTPUT_ONLY_KEY) === true,
  );
  const hideOutputOnly = (hides: boolean) => {
    setHidesOutputOnly(hides);
    browserStorage.set(HIDES_OUTPUT_ONLY_KEY, hides);
  };
  if (error) return <Card tone="failure">{error.message}</Card>;
  if (!list) return <Detail>Looking at the files…</Detail>;
  if (list.count === 0) return <Detail>Everything is committed.</Detail>;
  const unlisted = list.count - list.files.length;
  return (
    <>
      <div className={css.listBar}>
        <Detail>{counted(list.count, "file")}. Press a line's number to comment on it.</Detail>
        {list.files.some(({ path }) => path.toLowerCase().endsWith(".ipynb")) && (
          <Checkbox checked={hidesOutputOnly} change={hideOutputOnly}>
            Hide output-only changes
          </Checkbox>
        )}
      </div>
      {list.files.map((file, index) => (
        <FileSection
          key={file.path}
          file={file}
          isInitiallyOpen={index < INITIALLY_OPEN_FILES}
          hidesOutputOnly={hidesOutputOnly}
          {...rest}
        />
      ))}
      {unlisted > 0 && <Detail>and {counted(unlisted, "more file")}</Detail>}
    </>
  );
}
