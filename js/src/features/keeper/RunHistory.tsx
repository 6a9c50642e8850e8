import { keeperApi } from "../../client/http";
import { TRIGGERS } from "../../content/OriginChips";
import type { Routine } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { openChat } from "../../state/view";
import { Detail, Failure } from "../../ui/Card";
import { Group } from "../../ui/Form";
import { moment } from "../../ui/format";
import css from "./paddockKeeper.module.css";
import { useFetched } from "./useFetched";

export function RunHistory({ routine }: { routine: Routine }) {
  const { view } = usePanel();
  const { value, error } = useFetched(routine.project_id, () => keeperApi.runs(routine.id));
  return (
    <Group label="Runs">
      <Failure message={error?.message} />
      {value?.runs.length === 0 && <Detail>None yet.</Detail>}
      {value?.runs.map(({ at, trigger, chat_id, status, problem }) => (
        <button
          key={chat_id ?? at}
          type="button"
          className={css.entry}
          disabled={!status || status === "deleted"}
          onClick={() => chat_id && openChat(view, chat_id, "listed")}
        >
          {moment(at)} · {TRIGGERS[trigger]}
          <small>
            {problem ? `Not started. ${problem}` : status === "waiting" ? "needs you" : status}
          </small>
        </button>
      ))}
    </Group>
  );
}
