import type { Origin } from "../protocol/generated";
import css from "./paddockChips.module.css";

export const TRIGGERS: Record<Origin["kind"], string> = {
  schedule: "schedule",
  webhook: "webhook",
  event: "event",
  manual: "run now",
  outside: "outside",
  spawned: "spawned",
};

/** `title` is the chat's own, beside which a routine of the same name need not be named again. */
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
