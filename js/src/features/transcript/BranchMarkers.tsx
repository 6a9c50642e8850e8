// What the markers of a fork, a variant and an adoption say below their first line.
import type { Adopted, Forked } from "../../protocol/generated";
import { useChatField, useIsRunning, usePanel } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { counted } from "../../ui/format";
import { useCanRewind } from "./useCanRewind";

const MAX_NAMES = 8;

export function AfterFork({ event: { variant } }: { event: Forked }) {
  // A scratch chat's fork has its own copy of the folder.
  const isInProject = Boolean(useChatField("project_id"));
  if (!variant) {
    if (!isInProject) return null;
    return <div>Both chats share the same notebooks and kernels. A variant gets its own.</div>;
  }
  const missing = variant.variables_left_out.map(({ name, reason }) => `${name} (${reason})`);
  return (
    <>
      <div>The agent now works in {variant.notebook}, which has its own kernel.</div>
      {missing.length > 0 && (
        <div>Not copied: {listed(missing)}. To remake a variable, run its cell in the copy.</div>
      )}
    </>
  );
}

export function adoptionWords({ variant, notebook, cells, variables }: Adopted): string {
  const parts = [
    cells > 0 && counted(cells, "cell"),
    variables.length > 0 && counted(variables.length, "variable"),
  ];
  return `Adopted ${parts.filter(Boolean).join(" and ")} from ${variant} into ${notebook}`;
}

export function AfterAdoption({ event }: { event: Adopted }) {
  const { view } = usePanel();
  const isRunning = useIsRunning();
  const canRewind = useCanRewind(event.id);
  const kept = [...event.kept_cells.map((number) => `cell ${number}`), ...event.kept_variables];
  const rewind = () => view.setState({ dialog: { kind: "rewind", stepId: event.id } });
  return (
    <>
      {kept.length > 0 && <div>Kept as you had them: {listed(kept)}</div>}
      {canRewind ? (
        <Button look="link" disabled={isRunning} onClick={rewind}>
          Rewind the adoption
        </Button>
      ) : (
        <div>This can no longer be rewound.</div>
      )}
    </>
  );
}

function listed(names: string[]): string {
  const more = names.length - MAX_NAMES;
  return names.slice(0, MAX_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
