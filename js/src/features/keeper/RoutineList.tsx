import type { Routine } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Actions, Detail, Failure } from "../../ui/Card";
import { formatDateTime } from "../../ui/format";
import css from "./paddockKeeper.module.css";
import { useRoutines } from "./queries";
import { EVENTS } from "./RoutineFields";

export function RoutineList({ projectId }: { projectId: string | null }) {
  const { view } = usePanel();
  const { data: value, error } = useRoutines(projectId);
  const routines = value?.routines.filter((routine) => routine.project_id === projectId);
  const edit = (routineId: string | null) =>
    view.setState({ sheet: { kind: "routine", projectId, routineId } });
  return (
    <>
      <Failure message={error?.message} />
      {routines?.length === 0 && (
        <Detail>
          A routine runs a prompt in a fresh chat: on a schedule, by a webhook or on an event.
        </Detail>
      )}
      {routines?.map((routine) => (
        <button
          key={routine.id}
          type="button"
          className={css.entry}
          data-broken={Boolean(value?.problems[routine.id])}
          onClick={() => edit(routine.id)}
        >
          <strong>{routine.name}</strong>
          <small>{summaryOf(routine, value?.problems[routine.id])}</small>
        </button>
      ))}
      <Actions>
        <Button onClick={() => edit(null)}>New routine</Button>
      </Actions>
    </>
  );
}

function summaryOf(routine: Routine, problem: string | undefined): string {
  if (problem) return `Cannot run. ${problem}`;
  const { enabled, schedule_words, next_run_at, event, has_webhook } = routine;
  const parts = [
    !enabled && "Off",
    schedule_words,
    next_run_at && `Next ${formatDateTime(next_run_at)}`,
    event && EVENTS[event],
    has_webhook && "Webhook",
  ];
  return parts.filter(Boolean).join(" · ") || "Only by Run now";
}
