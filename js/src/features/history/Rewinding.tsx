import { useState } from "react";
import { changesApi } from "../../client/http";
import type { Rewind, RewindPlan } from "../../protocol/generated";
import { run } from "../../state/commands";
import { useChatId, useReloadFiles } from "../../state/hooks";
import { Checkbox, Detail } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";
import { useLoaded } from "../../ui/useLoaded";
import css from "./paddockRewind.module.css";

const LISTED = 200;
const NAMED = 8;
const ACTIONS = { restore: "Restore", delete: "Delete", "bring back": "Bring back" };

/** A file in doubt is kept until the user ticks it. After a failure the plan is made anew. */
export function useRewinding(key: string, load: () => Promise<RewindPlan>) {
  const [attempt, setAttempt] = useState(0);
  const { value: plan, error } = useLoaded(`${key}/${attempt}`, load);
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const reloadFiles = useReloadFiles();
  const files = plan?.files ?? [];
  const chosen = new Set(
    files.filter((file) => ticks.get(file.path) ?? !file.doubt).map((file) => file.path),
  );

  const carryOut = async (send: (choice: Rewind) => Promise<unknown>) => {
    const overwrite = files
      .filter((file) => file.doubt && chosen.has(file.path))
      .map((file) => file.path);
    const keep = files.map((file) => file.path).filter((path) => !chosen.has(path));
    try {
      await send({ overwrite, keep });
    } catch (failure) {
      setAttempt(attempt + 1);
      throw failure;
    } finally {
      reloadFiles([...chosen]);
    }
  };
  const tick = (path: string, isOn: boolean) => setTicks(new Map(ticks).set(path, isOn));
  return { plan, error, chosen, tick, carryOut };
}

export function RewindDialog(props: { stepId: string; isUndo?: boolean; closed(): void }) {
  const { stepId, isUndo, closed } = props;
  const chatId = useChatId();
  const rewinding = useRewinding(stepId, () => changesApi.rewindPlan(chatId, stepId));
  const rewind = (choice: Rewind) => run(chatId, () => changesApi.rewind(chatId, stepId, choice));
  return (
    <Dialog
      title={isUndo ? "Undo this rewind?" : "Rewind this step?"}
      action={isUndo ? "Undo" : "Rewind"}
      ready={rewinding.chosen.size > 0}
      act={() => rewinding.carryOut(rewind)}
      closed={closed}
    >
      <RewindFiles {...rewinding} />
    </Dialog>
  );
}

export function RewindFiles({ plan, error, chosen, tick }: ReturnType<typeof useRewinding>) {
  if (!plan) return <p>{error?.message ?? "Looking at the files…"}</p>;
  const doubted = plan.files.filter((file) => file.doubt);
  const listed = [...doubted, ...plan.files.filter((file) => !file.doubt)].slice(0, LISTED);
  const unlisted = plan.files.length - listed.length;
  const lost = plan.left_out.filter((one) => one.has_changed);
  const others = plan.left_out.filter((one) => !one.has_changed).map((one) => one.path);
  return (
    <>
      {listed.length === 0 && <p>There is nothing to restore.</p>}
      {doubted.length > 0 && <p>What is marked stays as it is, unless you tick it.</p>}
      <ul className={css.files} aria-label="Files">
        {listed.map(({ path, action, doubt }) => (
          <li key={path}>
            <Checkbox checked={chosen.has(path)} change={(isOn) => tick(path, isOn)}>
              {ACTIONS[action]} <code>{path}</code> {doubt && <em>{doubt}</em>}
            </Checkbox>
          </li>
        ))}
        {unlisted > 0 && <li>and {counted(unlisted, "more file")}</li>}
        {lost.map(({ path, reason }) => (
          <li key={path}>
            <code>{path}</code> <em>changed, and cannot be restored: it is {reason}</em>
          </li>
        ))}
      </ul>
      <Detail>
        Not rewound: kernel variables, git's history, anything outside this folder
        {others.length > 0 && `, and what the checkpoint leaves out (${firstOf(others)})`}. You can
        undo a rewind.
      </Detail>
    </>
  );
}

function firstOf(names: string[]): string {
  return [...names.slice(0, NAMED), ...(names.length > NAMED ? ["…"] : [])].join(", ");
}
