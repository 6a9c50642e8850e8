// The dialogs of Adopt and Discard.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Dialog, Notification, showDialog } from "@jupyterlab/apputils";
import type { IDocumentWidget } from "@jupyterlab/docregistry";
import { Widget } from "@lumino/widgets";
import { messageOf, variantsApi } from "../../../client/http";
import { announceVariantsChanged, fileName } from "../../../client/variants";
import type { Adopt, AdoptedCell, AdoptionPlan } from "../../../protocol/generated";
import { OPEN } from "../../labHost";
import { button, counted, element } from "./elements";

const CELL_ACTIONS: Record<AdoptedCell["action"], string> = {
  add: "Add the variant's",
  change: "Change",
  "update outputs": "Update the outputs of",
  delete: "Delete",
};

// The ids of the variants that have a dialog or a request under way.
const busy = new Set<string>();

export function adopt(app: JupyterFrontEnd, id: string, name: string): Promise<void> {
  return oneAtATime(id, name, async () => {
    const plan = await withProgress(`Looking at ${name}…`, variantsApi.adoptionPlan(id));
    const choice: Required<Adopt> = { overwrite_cells: [], overwrite_variables: [] };
    const hasWork = plan.cells.length + plan.variables.length > 0 || plan.moves_cells;
    const answer = await showDialog({
      title: `Adopt ${name}?`,
      body: new Widget({ node: planView(plan, hasWork, choice) }),
      buttons: [Dialog.cancelButton(), ...(hasWork ? [Dialog.okButton({ label: "Adopt" })] : [])],
    });
    if (!answer.button.accept) return;
    const chat = await withProgress(`Adopting ${name}…`, variantsApi.adopt(id, choice));
    // The original's chat now says what was adopted and kept, and offers the rewind.
    await app.commands.execute(OPEN, { chatId: chat.id });
  });
}

export function discard(app: JupyterFrontEnd, id: string, path: string): Promise<void> {
  const name = fileName(path);
  return oneAtATime(id, name, async () => {
    const answer = await showDialog({
      title: `Discard ${name}?`,
      body:
        "This deletes the copy and ends its kernel. Its chat moves to the archive. " +
        "Any other files that it wrote stay.",
      buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: "Discard" })],
      defaultButton: 0,
    });
    if (!answer.button.accept) return;
    await withProgress(`Discarding ${name}…`, variantsApi.discard(id));
    // The server leaves a deleted notebook open if it has unsaved edits, but these are discarded.
    const widgets = app.shell.widgets("main") as Iterable<Partial<IDocumentWidget>>;
    for (const widget of [...widgets]) {
      if (widget.context?.localPath === path) widget.dispose?.();
    }
    await app.serviceManager.sessions.refreshRunning();
    if (app.commands.hasCommand("filebrowser:refresh")) {
      await app.commands.execute("filebrowser:refresh");
    }
  });
}

/** Ticking a conflict enters it in `choice`. */
function planView(plan: AdoptionPlan, hasWork: boolean, choice: Required<Adopt>): HTMLElement {
  const cellLabel = (cell: AdoptedCell) => [
    `${CELL_ACTIONS[cell.action]} cell ${cell.number} `,
    element("code", "", cell.first_line),
  ];
  const variableLabel = (variable: AdoptionPlan["variables"][number]) => [
    variable.is_removed ? "Remove " : "Set ",
    element("code", "", variable.name),
  ];
  const changes = [
    ...plan.cells.filter((cell) => !cell.is_conflict).map(cellLabel),
    ...(plan.moves_cells ? [["Put the cells in the variant's order"]] : []),
    ...plan.variables.filter((variable) => !variable.is_conflict).map(variableLabel),
  ];
  const conflicts = [
    ...plan.cells
      .filter((cell) => cell.is_conflict)
      .map((cell) => [checkbox(cellLabel(cell), cell.id, choice.overwrite_cells)]),
    ...plan.variables
      .filter((variable) => variable.is_conflict)
      .map((one) => [checkbox(variableLabel(one), one.name, choice.overwrite_variables)]),
  ];
  const missing = plan.variables_left_out.map(({ name, reason }) => [
    element("code", "", name),
    ` (${reason})`,
  ]);
  const ending = hasWork
    ? "No cell runs. You can rewind this in the original's chat."
    : "This variant has no change that can be brought into the original.";
  return element(
    "div",
    "paddock-adopt",
    ...section(`${counted(changes.length, "change")} to the original:`, changes),
    ...section("These changed in the original too. Each stays unless you tick it:", conflicts),
    ...(conflicts.length > 1 ? [tickAll(conflicts.flat())] : []),
    ...section("These variables cannot be brought over:", missing),
    element("p", "", `${ending} ${plan.note}`),
  );
}

function section(heading: string, items: (Node | string)[][]): HTMLElement[] {
  if (items.length === 0) return [];
  const list = element("ul", "", ...items.map((item) => element("li", "", ...item)));
  return [element("p", "", heading), list];
}

function checkbox(label: (Node | string)[], value: string, chosen: string[]): HTMLElement {
  const input = element("input", "");
  input.type = "checkbox";
  input.addEventListener("change", () => {
    if (input.checked) chosen.push(value);
    else chosen.splice(chosen.indexOf(value), 1);
  });
  return element("label", "", input, element("span", "", ...label));
}

function tickAll(checkboxes: HTMLElement[]): HTMLElement {
  const tick = () => {
    for (const label of checkboxes) if (!label.querySelector("input")?.checked) label.click();
  };
  return element("p", "", button("Tick all", "Tick all", tick));
}

async function oneAtATime(id: string, name: string, work: () => Promise<void>): Promise<void> {
  if (busy.has(id)) return;
  busy.add(id);
  try {
    await work();
  } catch (error) {
    // A notification would cut a long reason short.
    void showDialog({ title: name, body: messageOf(error), buttons: [Dialog.okButton()] });
  } finally {
    busy.delete(id);
    announceVariantsChanged();
  }
}

async function withProgress<Result>(message: string, work: Promise<Result>): Promise<Result> {
  const id = Notification.emit(message, "in-progress", { autoClose: false });
  return work.finally(() => Notification.dismiss(id));
}
