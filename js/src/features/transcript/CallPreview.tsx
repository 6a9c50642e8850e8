import { Diff } from "../../content/Diff";
import type { RequestOpened } from "../../protocol/generated";
import { useTranscript } from "../../state/hooks";
import { Detail, Verbatim } from "../../ui/Card";
import { CodeToRun } from "./CodeToRun";

const REPLACE_TOOL = "mcp__paddock__notebook_replace";
const VARIANT_TOOL = "mcp__paddock__notebook_variant";

/** Shows what a tool call would do. Commands and code are never shortened. */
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
  const runsCode = request.code.length > 0;
  // The code of a new cell would otherwise be shown twice.
  const showsDiff = diff.length > 0 && (!runsCode || diff.some((line) => line.startsWith("-")));
  return (
    <>
      <div>
        <strong>{title}</strong> {subject}
      </div>
      {showsDiff && <Diff lines={diff} />}
      {call.name === REPLACE_TOOL && <Detail>{reachOfReplacement(input)}</Detail>}
      {kind === "edit" && runsCode && <strong>Then run this code</strong>}
      {runsCode && <CodeToRun request={request} />}
      {kind !== "read" && kind !== "run" && !runsCode && diff.length === 0 && (
        <Verbatim label="Arguments">
          {call.name === VARIANT_TOOL ? String(input.text) : JSON.stringify(input, null, 2)}
        </Verbatim>
      )}
    </>
  );
}

function reachOfReplacement({ cell_type, whole_word }: Record<string, unknown>): string {
  const kind = cell_type === "markdown" ? "Markdown" : cell_type;
  const cells = kind ? `In every ${kind} cell` : "In every cell";
  return whole_word ? `${cells}, as a whole word only.` : `${cells}, also inside longer words.`;
}
