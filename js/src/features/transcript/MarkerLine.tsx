import { useServer } from "../../state/hooks";
import type { Marker } from "../../state/transcript";
import css from "./paddockThread.module.css";

const WORDS = {
  compacted: "Context compacted",
  memory_rebuilt: "The agent's memory was lost, and was rebuilt from this transcript",
};

export function MarkerLine({ marker: { event } }: { marker: Marker }) {
  const models = useServer((state) => state.engine?.models);
  const words = () => {
    if (event.type === "marker") return WORDS[event.kind];
    if (event.type === "dont_ask_changed") {
      return event.dont_ask ? "Commands now run without asking" : "Commands now ask first";
    }
    return `Model changed to ${models?.find(({ id }) => id === event.model)?.name ?? event.model}`;
  };
  return <div className={css.marker}>{words()}</div>;
}
