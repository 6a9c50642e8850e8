import { Diff } from "../../content/Diff";
import type { RequestOpened } from "../../protocol/generated";
import { useTranscript } from "../../state/hooks";
import { Detail, Verbatim } from "../../ui/Card";

/** What a call would do. A command, or code, is always there in full. */
export function CallPreview({ request }: { request: RequestOpened }) {
  const call = useTranscript((transcript) => transcript.calls[request.call_id]?.event);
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
      {request.code.map((code, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a request never changes
        <Verbatim key={index} label="Code">
          {code}
        </Verbatim>
      ))}
      {kind !== "read" && kind !== "run" && diff.length === 0 && (
        <Verbatim label="Arguments">{JSON.stringify(input, null, 2)}</Verbatim>
      )}
    </>
  );
}
