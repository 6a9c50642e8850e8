import { useState } from "react";
import { keeperApi } from "../../client/http";
import type { Routine, RoutineDefinition } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { noteChat } from "../../state/server";
import { useUnsaved } from "../../state/useUnsaved";
import { useWork } from "../../state/useWork";
import { openChat } from "../../state/view";
import { Button } from "../../ui/Button";
import { Failure } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { ActionMenu } from "../../ui/Menu";
import { SheetFrame } from "../../ui/SheetFrame";
import { RoutineFields } from "./RoutineFields";
import { RunHistory } from "./RunHistory";
import { useFetched } from "./useFetched";
import { Webhook } from "./Webhook";

/** Without a `routineId`, for a new one. */
export function RoutineEditor(props: { projectId: string | null; routineId: string | null }) {
  const { projectId, routineId } = props;
  const { view } = usePanel();
  const fetched = useFetched(projectId, keeperApi.routines);
  const routine = fetched.value?.routines.find(({ id }) => id === routineId);
  const [edits, setEdits] = useUnsaved<RoutineDefinition>(`routine:${routineId ?? projectId}`);
  const [isDoomed, setIsDoomed] = useState(false);
  const { isBusy, error, attempt } = useWork();
  const form = edits ?? (routine ? definitionOf(routine) : blank(projectId));

  const close = () => view.setState({ sheet: { kind: "project", projectId, page: "Routines" } });
  const save = async () => {
    const { id } = await (routineId ? keeperApi.change(routineId, form) : keeperApi.create(form));
    await fetched.refresh();
    setEdits(null);
    view.setState({ sheet: { kind: "routine", projectId, routineId: id } });
  };
  const runNow = async (id: string) => {
    const chat = await keeperApi.run(id);
    noteChat(chat);
    openChat(view, chat.id, "listed");
  };
  const remove = async (id: string) => {
    await keeperApi.remove(id);
    setEdits(null);
    close();
  };
  const isWhole = form.name.trim() !== "" && form.prompt.trim() !== "";
  const actions = (
    <>
      {routine && !edits ? (
        <Button disabled={isBusy} onClick={attempt(() => runNow(routine.id))}>
          Run now
        </Button>
      ) : (
        <Button look="primary" disabled={!isWhole || isBusy} onClick={attempt(save)}>
          Save
        </Button>
      )}
      <ActionMenu
        name="Routine menu"
        options={[
          { id: "undo", label: "Discard my edits", disabled: !edits, choose: () => setEdits(null) },
          { id: "delete", label: "Delete…", disabled: !routine, choose: () => setIsDoomed(true) },
        ]}
      />
    </>
  );
  const isGone = routineId && fetched.value && !routine;
  return (
    <SheetFrame title="Routine" behind="the routines" action={actions} close={close}>
      <Failure message={error || fetched.error?.message || (isGone ? "It was deleted." : "")} />
      {(routine || !routineId) && (
        <RoutineFields form={form} set={(part) => setEdits({ ...form, ...part })} />
      )}
      {routine && <Webhook routine={routine} changed={fetched.refresh} />}
      {routine && <RunHistory routine={routine} />}
      {routine && isDoomed && (
        <Dialog
          title={`Delete “${routine.name}”?`}
          action="Delete"
          final
          act={() => remove(routine.id)}
          closed={() => setIsDoomed(false)}
        >
          <p>The chats of its runs stay.</p>
        </Dialog>
      )}
    </SheetFrame>
  );
}

function definitionOf(routine: Routine): RoutineDefinition {
  const { id: _id, schedule_words: _words, next_run_at: _at, has_webhook: _hook, ...own } = routine;
  return own;
}

function blank(project_id: string | null): RoutineDefinition {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { name: "", prompt: "", project_id, timezone };
}
