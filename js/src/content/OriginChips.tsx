import type { Origin } from "../protocol/generated";
import css from "./paddockChips.module.css";

export const TRIGGERS: Record<Origin["kind"], string> = {
  schedule: "schedule",
  webhook: "webhook",
  event: "event",
  manual: "run now",
  outside: "outside",
  spawned: "spawned",
  second_opinion: "second opinion",
};

/** `title` is the chat's title. The routine's name is left out if it is the same. */
export function OriginChips({ origin, title }: { origin: Origin; title?: string }) {
  const { kind, routine_name: routine } = origin;
  return (
    <>
      <span className={css.origin} title={routine && `Routine: ${routine}`}>
        {TRIGGERS[kind]}
      </span>
      {routine && routine !== title && (
        <span className={css.origin} title={`Routine: ${routine}`}>
          {routine}
        </span>
      )}
    </>
  );
}
