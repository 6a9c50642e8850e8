import { useShallow } from "zustand/react/shallow";
import { Plot } from "../../content/Plot";
import type { Attachment } from "../../protocol/generated";
import { useTranscript } from "../../state/hooks";
import type { Step, Transcript } from "../../state/transcript";

/** Shows the images from the agent's runs. They stay visible when the work box is folded. */
export function Plots({ steps }: { steps: Step[] }) {
  const images = useTranscript(useShallow((transcript) => drawnIn(steps, transcript)));
  return images.map((image) => <Plot key={image.id} image={image} />);
}

function drawnIn(steps: Step[], transcript: Transcript): Attachment[] {
  return steps.flatMap((step) => {
    const call = step.kind === "call" && transcript.calls[step.id];
    if (!call) return [];
    return call.event.kind === "run"
      ? (call.result?.images ?? [])
      : drawnIn(call.steps, transcript);
  });
}
