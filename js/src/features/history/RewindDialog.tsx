import type { ReactNode } from "react";
import { changesApi } from "../../client/http";
import type { Rewind, RewindPlan, VariableRestoration } from "../../protocol/generated";
import { runCommand } from "../../state/commands";
import { useChatId } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Checkbox, Detail } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { counted } from "../../ui/format";
import css from "./paddockRewind.module.css";
import { type Item, keyOf, type Rewinding, useRewindPlan } from "./useRewindPlan";

const MAX_LISTED = 200;
const MAX_NAMED_PATHS = 8;
const ACTIONS = { restore: "Restore", delete: "Delete", "bring back": "Bring back" };

type WithPlan = Rewinding & { plan: RewindPlan };

export function RewindDialog(props: { stepId: string; isUndo?: boolean; closed(): void }) {
  const { stepId, isUndo, closed } = props;
  const chatId = useChatId();
  const rewinding = useRewindPlan(["rewind-plan", chatId, stepId], () =>
    changesApi.rewindPlan(chatId, stepId),
  );
  const rewind = (choice: Rewind) =>
    runCommand(chatId, () => changesApi.rewind(chatId, stepId, choice));
  return (
    <Dialog
      title={isUndo ? "Undo this rewind?" : "Rewind this step?"}
      action={isUndo ? "Undo" : "Rewind"}
      ready={rewinding.hasChosen}
      act={() => rewinding.execute(rewind)}
      closed={closed}
    >
      <RewindList {...rewinding} />
    </Dialog>
  );
}

export function RewindList(rewinding: Rewinding) {
  const { plan, error, hasAnything, lookAgain } = rewinding;
  if (!plan) return <p>{error?.message ?? "Looking at the files and variables…"}</p>;
  const inKernels = [...plan.variables, ...plan.kernel_settings, ...plan.variables_left_out];
  const notebooks = [...new Set(inKernels.map((one) => one.path))];
  const ignored = plan.left_out.filter((one) => !one.has_changed).map((one) => one.path);
  return (
    <>
      {!hasAnything && <p>There is nothing to restore.</p>}
      <Files {...rewinding} plan={plan} />
      {notebooks.map((path) => (
        <Variables key={path} {...rewinding} plan={plan} path={path} />
      ))}
      {rewinding.rerunChoice && (
        <Checkbox {...rewinding.rerunChoice}>
          Afterwards, rerun the cells that made what cannot be restored
        </Checkbox>
      )}
      {plan.variable_notes.length > 0 && (
        <p className={css.note}>
          {plan.variable_notes.join(" ")}{" "}
          <Button look="link" onClick={lookAgain}>
            Look again
          </Button>
        </p>
      )}
      <Detail>
        Not rewound: git's history, anything outside this folder
        {ignored.length > 0 && `, and what the checkpoint leaves out (${firstOf(ignored)})`}. You
        can undo a rewind.
      </Detail>
    </>
  );
}

function Files(rewinding: WithPlan) {
  const { files, left_out } = rewinding.plan;
  const lost = left_out.filter((one) => one.has_changed);
  return (
    <Choices {...rewinding} noun="file" label="Files" items={files} show={showFile}>
      {lost.map(({ path, reason }) => (
        <li key={path}>
          <code>{path}</code> <em>changed, and cannot be rewound: it is {reason}</em>
        </li>
      ))}
    </Choices>
  );
}

function Variables({ path, ...rewinding }: WithPlan & { path: string }) {
  const { plan } = rewinding;
  const isOwn = (one: { path: string }) => one.path === path;
  const items = [...plan.variables, ...plan.kernel_settings].filter(isOwn);
  const show = (one: VariableRestoration) => (
    <>
      {ACTIONS[one.action]} {plan.variables.includes(one) ? <code>{one.name}</code> : one.name}{" "}
      {one.note && <small>({one.note})</small>}
    </>
  );
  const label = `Variables of ${path}`;
  return (
    <>
      <h3 className={css.heading}>{label}</h3>
      <Choices {...rewinding} noun="variable" label={label} items={items} show={show}>
        {plan.variables_left_out.filter(isOwn).map(({ name, reason }) => (
          <li key={name}>
            <code>{name}</code>{" "}
            <em>
              cannot be restored: <WithCode text={reason} />
            </em>
          </li>
        ))}
      </Choices>
    </>
  );
}

interface ChoicesProps<One> extends Pick<Rewinding, "isChosen" | "tick"> {
  noun: string;
  label: string;
  items: One[];
  show(item: One): ReactNode;
  /** The list items for what cannot be restored. */
  children: ReactNode;
}

function Choices<One extends Item>(props: ChoicesProps<One>) {
  const { noun, items, isChosen, tick } = props;
  const doubted = items.filter((item) => item.doubt);
  const listed = [...doubted, ...items.filter((item) => !item.doubt)].slice(0, MAX_LISTED);
  const unlisted = items.length - listed.length;
  return (
    <>
      {doubted.length > 0 && (
        <p>A marked {noun} may hold work that is not the agent's. It stays unless you tick it.</p>
      )}
      {doubted.length > 1 && (
        <Checkbox checked={doubted.every(isChosen)} change={(isOn) => tick(doubted, isOn)}>
          Tick all {doubted.length} marked {noun}s
        </Checkbox>
      )}
      <ul className={css.files} aria-label={props.label}>
        {listed.map((item) => (
          <li key={keyOf(item)}>
            <Checkbox checked={isChosen(item)} change={(isOn) => tick([item], isOn)}>
              {props.show(item)}{" "}
              {item.doubt && <em>{item.name ? <WithCode text={item.doubt} /> : item.doubt}</em>}
            </Checkbox>
          </li>
        ))}
        {unlisted > 0 && <li>and {counted(unlisted, `more ${noun}`)}</li>}
        {props.children}
      </ul>
    </>
  );
}

function showFile({ action, path }: RewindPlan["files"][number]) {
  return (
    <>
      {ACTIONS[action]} <code>{path}</code>
    </>
  );
}

/** The server puts the names of variables between backticks. */
function WithCode({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one text never move
  return text.split("`").map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}

function firstOf(names: string[]): string {
  return [
    ...names.slice(0, MAX_NAMED_PATHS),
    ...(names.length > MAX_NAMED_PATHS ? ["…"] : []),
  ].join(", ");
}
