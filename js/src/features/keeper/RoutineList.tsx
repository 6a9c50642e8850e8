import { keeperApi } from "../../client/http";
import type { Routine } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Actions, Detail, Failure } from "../../ui/Card";
import { moment } from "../../ui/format";
import css from "./paddockKeeper.module.css";
import { EVENTS } from "./RoutineFields";
import { useFetched } from "./useFetched";

export function RoutineList({ projectId }: { projectId: string | null }) {
  const { view } = usePanel();
  const { value, error } = useFetched(projectId, keeperApi.routines);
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
          onClick={() => edit(routine.id)}
        >
          <strong>{routine.name}</strong>
          <small>{summaryOf(routine)}</small>
        </button>
      ))}
      <Actions>
        <Button onClick={() => edit(null)}>New routine</Button>
      </Actions>
    </>
  );
}

function summaryOf({ enabled, schedule_words, next_run_at, event, has_webhook }: Routine): string {
  const parts = [
    !enabled && "Off",
    schedule_words,
    next_run_at && `Next ${moment(next_run_at)}`,
    event && EVENTS[event],
    has_webhook && "Webhook",
  ];
  return parts.filter(Boolean).join(" · ") || "Only by Run now";
}
