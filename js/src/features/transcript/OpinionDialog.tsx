import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { opinionsApi } from "../../client/http";
import { runCommand } from "../../state/commands";
import { useChatId } from "../../state/hooks";
import { Detail, Failure } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { Select } from "../../ui/Form";

interface Props {
  turnId: string;
  closed(hasStarted: boolean): void;
}

/** Names the reviewer and what it will be sent. Nothing is sent before the user confirms. */
export function OpinionDialog({ turnId, closed }: Props) {
  const chatId = useChatId();
  const { data, error } = useQuery({
    queryKey: ["reviewers", chatId, turnId],
    queryFn: () => opinionsApi.reviewers(chatId, turnId),
  });
  const [pickedName, setPickedName] = useState("");
  const hasStarted = useRef(false);
  const reviewers = data?.reviewers ?? [];
  const reviewer = reviewers.find(({ name }) => name === pickedName) ?? reviewers[0];
  const ask = async () => {
    if (!reviewer) return;
    const { engine, model } = reviewer;
    await runCommand(chatId, () => opinionsApi.start(chatId, turnId, { engine, model }));
    hasStarted.current = true;
  };
  return (
    <Dialog
      title="Get a second opinion?"
      action="Ask"
      ready={!!reviewer}
      act={ask}
      closed={() => closed(hasStarted.current)}
    >
      {!data && !error && <p>Finding a reviewer…</p>}
      {data && !reviewer && <p>No other engine or model is available to review this turn.</p>}
      {reviewer && (
        <p>
          <strong>{reviewer.name}</strong> will be sent your request, your last few messages, and
          this turn's changes, outputs and reply. It can read the chat's folder and the notebooks'
          variables, and cannot change or run anything.
        </p>
      )}
      {reviewer && reviewers.length > 1 && (
        <Select
          label="Reviewer"
          value={reviewer.name}
          change={setPickedName}
          options={Object.fromEntries(reviewers.map(({ name }) => [name, name]))}
        />
      )}
      {data?.notes.map((note) => (
        <Detail key={note}>{note}</Detail>
      ))}
      <Failure message={error?.message} />
    </Dialog>
  );
}
