import { Diff } from "../../content/Diff";
import { useTranscript } from "../../state/hooks";
import { Detail, Verbatim } from "../../ui/Card";

/** What a call would do. A command is always there in full. */
export function CallPreview({ callId }: { callId: string }) {
  const call = useTranscript((transcript) => transcript.calls[callId]?.event);
  if (!call) return null;
  const { kind, title, subject, description, diff, input } = call;
  if (kind === "command") {
    return (
      <>
        <strong>Run a command</strong>
        {description && <Detail>{description}</Detail>}
        <Verbatim label="Command">{subject}</Verbatim>
      </>
    );
  }
  return (
    <>
      <div>
        <strong>{title}</strong> {subject}
      </div>
      {diff.length > 0 && <Diff lines={diff} />}
      {kind !== "read" && diff.length === 0 && (
        <Verbatim label="Arguments">{JSON.stringify(input, null, 2)}</Verbatim>
      )}
    </>
  );
}
