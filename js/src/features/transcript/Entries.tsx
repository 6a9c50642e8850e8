import { memo, useContext } from "react";
import { OlderPage, useTranscript } from "../../state/hooks";
import type { Marker, Turn } from "../../state/transcript";
import { MarkerLine } from "./MarkerLine";
import { TurnView } from "./TurnView";

export function Entries() {
  const entries = useTranscript((transcript) => transcript.entries);
  const latest = useContext(OlderPage) ? undefined : entries.findLast(endsWhatCameBefore);
  return entries.map((entry) => <Entry key={entry.id} entry={entry} isLatest={entry === latest} />);
}

function endsWhatCameBefore(entry: Turn | Marker): boolean {
  return entry.kind === "turn" || ["context_cleared", "retired"].includes(entry.event.type);
}

const Entry = memo(({ entry, isLatest }: { entry: Turn | Marker; isLatest: boolean }) =>
  entry.kind === "turn" ? (
    <TurnView turn={entry} isLatest={isLatest} />
  ) : (
    <MarkerLine marker={entry} />
  ),
);
