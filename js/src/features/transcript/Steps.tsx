import { memo, useState } from "react";
import { Diff } from "../../content/Diff";
import { FileLink } from "../../content/links";
import { Markdown } from "../../content/Markdown";
import { Plot } from "../../content/Plot";
import { useTranscript } from "../../state/hooks";
import type { Call, Step, Todo } from "../../state/transcript";
import { IconButton } from "../../ui/Button";
import { Detail, Verbatim } from "../../ui/Card";
import { Icon, type IconName } from "../../ui/Icon";
import css from "./paddockWork.module.css";

const STATUSES: Record<Call["status"], { icon: IconName; label: string }> = {
  running: { icon: "spinner", label: "Running" },
  awaiting: { icon: "pause", label: "Awaiting approval" },
  succeeded: { icon: "check", label: "Succeeded" },
  failed: { icon: "cross", label: "Failed" },
  rejected: { icon: "barred", label: "Rejected" },
  stopped: { icon: "dash", label: "Stopped" },
};

const TICKS: Record<Todo["status"], { icon: IconName; label: string }> = {
  pending: { icon: "circle", label: "To do" },
  in_progress: { icon: "right", label: "In progress" },
  completed: { icon: "check", label: "Done" },
};

export function Steps({ steps }: { steps: Step[] }) {
  return (
    <ol className={css.steps}>
      {steps.map((step) => (
        <StepView key={step.id} step={step} />
      ))}
    </ol>
  );
}

const StepView = memo(({ step }: { step: Step }) => {
  if (step.kind === "call") return <CallView id={step.id} />;
  if (step.kind === "thinking") return <li className={css.thinking}>{step.text}</li>;
  return (
    <li>
      <Markdown text={step.text} />
    </li>
  );
});

function CallView({ id }: { id: string }) {
  const call = useTranscript((transcript) => transcript.calls[id]);
  const [showsRaw, setShowsRaw] = useState(false);
  if (!call) return null;
  const { kind, title, subject, description, input } = call.event;
  const isFile = ["read", "edit", "run"].includes(kind) && call.status === "succeeded";
  return (
    <li className={css.call}>
      <Mark {...STATUSES[call.status]} status={call.status} />
      <div className={css.title}>
        {title}{" "}
        <span className={css.subject} data-kind={kind}>
          {isFile ? <FileLink name={subject}>{subject}</FileLink> : subject}
        </span>
      </div>
      <IconButton
        icon={showsRaw ? "expand" : "right"}
        label="Raw input and output"
        aria-expanded={showsRaw}
        onClick={() => setShowsRaw(!showsRaw)}
      />
      <div className={css.outcome}>
        {description && <Detail>{description}</Detail>}
        {call.steps.length > 0 && <Steps steps={call.steps} />}
        <Note call={call} />
        {showsRaw ? (
          <>
            <Verbatim label="Input">{JSON.stringify(input, null, 2)}</Verbatim>
            {call.result && <Verbatim label="Output">{call.result.output}</Verbatim>}
          </>
        ) : (
          <Result call={call} />
        )}
      </div>
    </li>
  );
}

function Mark({ icon, label, status }: { icon: IconName; label: string; status: string }) {
  return (
    <span className={css.mark} data-status={status} role="img" aria-label={label} title={label}>
      <Icon name={icon} />
    </span>
  );
}

function Note({ call: { status, background, decision } }: { call: Call }) {
  if (status === "running" && background) return <Detail>Running in the background</Detail>;
  if (decision?.outcome === "denied") {
    return <Detail>{decision.reason ? `Denied: ${decision.reason}` : "Denied"}</Detail>;
  }
  return decision?.granted && <Detail>Allowed for this chat: {decision.granted.label}</Detail>;
}

function Result({ call: { event, result, todos, steps } }: { call: Call }) {
  if (!result) return null;
  const ran = result.status === "succeeded" || result.status === "failed";
  if ((event.kind === "command" || event.kind === "run") && ran) {
    const { code } = event.input;
    return (
      <>
        {typeof code === "string" && <Verbatim label="Code">{code}</Verbatim>}
        <Verbatim label="Output">{result.output}</Verbatim>
      </>
    );
  }
  // A sub-agent's report is already the last of its steps.
  const repeatsSteps = result.status === "succeeded" && steps.at(-1)?.kind === "note";
  return (
    <>
      {result.summary && !repeatsSteps && <Detail>{result.summary}</Detail>}
      {result.diff.length > 0 && <Diff lines={result.diff} />}
      {result.images.map((image) => (
        <Plot key={image.id} image={image} />
      ))}
      {todos.map((todo) => (
        <div key={todo.id} className={css.todo}>
          <Mark {...TICKS[todo.status]} status={todo.status} />
          {todo.text}
        </div>
      ))}
    </>
  );
}
