import { TRIGGERS } from "../../content/OriginChips";
import type { Routine } from "../../protocol/generated";
import { usePanel } from "../../state/hooks";
import { openChat } from "../../state/view";
import { Detail, Failure } from "../../ui/Card";
import { Group } from "../../ui/Form";
import { formatDateTime } from "../../ui/format";
import css from "./paddockKeeper.module.css";
import { useRuns } from "./queries";

export function RunHistory({ routine }: { routine: Routine }) {
  const { view } = usePanel();
  const { data: value, error } = useRuns(routine);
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
          {formatDateTime(at)} · {TRIGGERS[trigger]}
          <small>{outcomeOf(problem, status)}</small>
        </button>
      ))}
    </Group>
  );
}

function outcomeOf(problem: string | null, status: string | null): string | null {
  if (problem) return `Not started. ${problem}`;
  return status === "waiting" ? "needs you" : status;
}
