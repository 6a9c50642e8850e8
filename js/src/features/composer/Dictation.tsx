import { Button, IconButton } from "../../ui/Button";
import { stopwatch } from "../../ui/format";
import { useNow } from "../../ui/useNow";
import css from "./paddockComposer.module.css";
import type { Dictation, Phase } from "./useDictation";

export function MicrophoneButton({ phase, begin, finish }: Dictation) {
  if (phase.kind === "listening") {
    return <IconButton icon="check" label="Finish dictating" look="primary" onClick={finish} />;
  }
  const isBusy = phase.kind !== "idle";
  return (
    <IconButton
      icon={isBusy ? "spinner" : "microphone"}
      label="Dictate"
      aria-disabled={isBusy}
      onClick={isBusy ? undefined : begin}
    />
  );
}

export function DictationBar({ phase, cancel }: Dictation) {
  if (phase.kind === "idle") return null;
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading}>
          <span role="status">{labelFor(phase)}</span>{" "}
          {phase.kind === "listening" && <Clock {...phase} />}
        </span>
        <Button look="link" onClick={cancel}>
          Cancel
        </Button>
      </div>
    </div>
  );
}

function Clock({ since, maxSeconds }: { since: number; maxSeconds: number }) {
  return `${stopwatch(useNow(500) - since)} of ${stopwatch(maxSeconds * 1000)}`;
}

function labelFor(phase: Phase): string {
  switch (phase.kind) {
    case "listening":
      return "Listening…";
    case "loading":
      return phase.progress > 0 && phase.progress < 1
        ? `Fetching the speech model… ${Math.floor(phase.progress * 100)}%`
        : "Loading the speech model…";
    case "transcribing":
      return "Transcribing…";
    default:
      return "Waiting for the microphone…";
  }
}
