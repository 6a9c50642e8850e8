import { type QueryKey, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { resultsApi } from "../../client/http";
import type { Rewind, RewindPlan, VariableRestoration } from "../../protocol/generated";
import { withErrorNotice } from "../../state/commands";
import { workFolder } from "../../state/folders";
import { useChat, usePanel, useServer } from "../../state/hooks";

/** A file, a variable or a kernel's setting. Only the last two have a `name`. */
export interface Item {
  path: string;
  name?: string;
  doubt: string;
}

export type Rewinding = ReturnType<typeof useRewindPlan>;

/**
 * Loads a rewind plan and tracks what the user chose. Whatever the server has a doubt about is left
 * alone unless the user ticks it. After a failed rewind, the plan is loaded again.
 */
export function useRewindPlan(queryKey: QueryKey, load: () => Promise<RewindPlan>) {
  const [attempt, setAttempt] = useState(0);
  const { data: plan, error } = useQuery({ queryKey: [...queryKey, attempt], queryFn: load });
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const [reruns, setReruns] = useState(false);
  const { host } = usePanel();
  const rerun = useRerun(plan);
  const files = plan?.files ?? [];
  const inKernels = [...(plan?.variables ?? []), ...(plan?.kernel_settings ?? [])];
  const isChosen = (item: Item) => ticks.get(keyOf(item)) ?? !item.doubt;
  const isOverwritten = (item: Item) => Boolean(item.doubt) && isChosen(item);
  const isKept = (item: Item) => !isChosen(item);
  const lookAgain = () => setAttempt(attempt + 1);

  const execute = async (send: (choice: Rewind) => Promise<unknown>) => {
    // Even with no variable to restore, the server must hear of it, to keep cells' states right.
    const hasNothingInKernels = inKernels.length === 0 && plan?.variable_notes.length === 0;
    try {
      await send({
        overwrite: files.filter(isOverwritten).map((file) => file.path),
        keep: files.filter(isKept).map((file) => file.path),
        variables: inKernels.some(isChosen) || hasNothingInKernels,
        overwrite_variables: inKernels.filter(isOverwritten).map(nameOf),
        keep_variables: inKernels.filter(isKept).map(nameOf),
      });
    } catch (failure) {
      lookAgain();
      throw failure;
    } finally {
      host.refreshFileBrowser?.();
    }
    if (reruns) rerun?.();
  };
  const tick = (items: Item[], isOn: boolean) =>
    setTicks(new Map([...ticks, ...items.map((item) => [keyOf(item), isOn] as const)]));
  const items: Item[] = [...files, ...inKernels];
  return {
    plan,
    error,
    isChosen,
    tick,
    execute,
    lookAgain,
    hasAnything: items.length > 0 || Boolean(plan?.variable_notes.length),
    hasChosen: items.some(isChosen) || reruns,
    rerunChoice: rerun && { checked: reruns, change: setReruns },
  };
}

export function keyOf({ path, name }: Item): string {
  return JSON.stringify([path, name]);
}

function nameOf({ path, name }: VariableRestoration) {
  return { path, name };
}

/** Runs the cells that made what cannot be restored. Null if Jupyter cannot see the notebooks. */
function useRerun(plan: RewindPlan | undefined): (() => void) | null {
  const { view } = usePanel();
  const chat = useChat();
  const folder = useServer(({ projects, options }) => workFolder(chat, projects, options?.root));
  const leftOut = plan?.variables_left_out ?? [];
  if (folder === undefined || leftOut.length === 0) return null;
  const run = async () => {
    for (const path of new Set(leftOut.map((one) => one.path))) {
      const names = leftOut.filter((one) => one.path === path).map((one) => one.name);
      const done = await resultsApi.runStale(folder ? `${folder}/${path}` : path, names);
      if (done.failed_cell_id !== null) throw new Error(`${path}: ${done.summary}`);
    }
  };
  return () => void withErrorNotice(view, run());
}
