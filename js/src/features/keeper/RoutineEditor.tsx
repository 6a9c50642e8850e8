import { useState } from "react";
import { keeperApi } from "../../client/http";
import type { Routine, RoutineDefinition } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { storeChat } from "../../state/server";
import { useAction } from "../../state/useAction";
import { useUnsavedEdits } from "../../state/useUnsavedEdits";
import { openChat } from "../../state/view";
import { Button } from "../../ui/Button";
import { Failure } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { ActionMenu } from "../../ui/Menu";
import { SheetFrame } from "../../ui/SheetFrame";
import { useRoutines } from "./queries";
import { RoutineFields } from "./RoutineFields";
import { RunHistory } from "./RunHistory";
import { Webhook } from "./Webhook";

/** Edits a routine, or creates one if `routineId` is null. */
export function RoutineEditor(props: { projectId: string | null; routineId: string | null }) {
  const { projectId, routineId } = props;
  const { view } = usePanel();
  const routines = useRoutines(projectId);
  const routine = routines.data?.routines.find(({ id }) => id === routineId);
  const [edits, setEdits] = useUnsavedEdits<RoutineDefinition>(`routine:${routineId ?? projectId}`);
  const [isConfirmingDelete, setIsConfirmingDelete] = useState(false);
  const { isBusy, error, attempt } = useAction();
  const form = edits ?? (routine ? definitionOf(routine) : blank(projectId));

  const close = () => view.setState({ sheet: { kind: "project", projectId, page: "Routines" } });
  const save = async () => {
    const { id } = await (routineId ? keeperApi.change(routineId, form) : keeperApi.create(form));
    await routines.refresh();
    setEdits(null);
    view.setState({ sheet: { kind: "routine", projectId, routineId: id } });
  };
  const runNow = async (id: string) => {
    const chat = await keeperApi.run(id);
    storeChat(chat);
    openChat(view, chat.id, "listed");
  };
  const remove = async (id: string) => {
    await keeperApi.remove(id);
    setEdits(null);
    close();
  };
  const isComplete = form.name.trim() !== "" && form.prompt.trim() !== "";
  const actions = (
    <>
      {routine && !edits ? (
        <Button disabled={isBusy} onClick={attempt(() => runNow(routine.id))}>
          Run now
        </Button>
      ) : (
        <Button look="primary" disabled={!isComplete || isBusy} onClick={attempt(save)}>
          Save
        </Button>
      )}
      <ActionMenu
        name="Routine menu"
        options={[
          { id: "undo", label: "Discard my edits", disabled: !edits, choose: () => setEdits(null) },
          {
            id: "delete",
            label: "Delete…",
            disabled: !routine,
            choose: () => setIsConfirmingDelete(true),
          },
        ]}
      />
    </>
  );
  const isGone = routineId && routines.data && !routine;
  const problem = routine && routines.data?.problems[routine.id];
  const notices = (
    <>
      <Failure message={error || routines.error?.message || (isGone ? "It was deleted." : "")} />
      {!error && problem && <Failure message={`This routine cannot run. ${problem}`} />}
    </>
  );
  return (
    <SheetFrame
      title="Routine"
      isUnsaved={edits !== null}
      backTo="the routines"
      action={actions}
      notices={notices}
      close={close}
    >
      {(routine || !routineId) && (
        <RoutineFields form={form} set={(part) => setEdits({ ...form, ...part })} />
      )}
      {routine && <Webhook routine={routine} changed={routines.refresh} />}
      {routine && <RunHistory routine={routine} />}
      {routine && isConfirmingDelete && (
        <Dialog
          title={`Delete “${routine.name}”?`}
          action="Delete"
          final
          act={() => remove(routine.id)}
          closed={() => setIsConfirmingDelete(false)}
        >
          <p>The chats of its runs stay.</p>
        </Dialog>
      )}
    </SheetFrame>
  );
}

function definitionOf(routine: Routine): RoutineDefinition {
  const {
    id: _id,
    schedule_words: _words,
    next_run_at: _at,
    has_webhook: _hook,
    ...definition
  } = routine;
  return definition;
}

function blank(project_id: string | null): RoutineDefinition {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { name: "", prompt: "", project_id, timezone };
}
