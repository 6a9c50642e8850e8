// What the server is told about a cell's surroundings.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { Cell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { CellRequest, NearbyCell } from "../../protocol/generated";
import { isLocalNotebook } from "../notebooks/local";

const CELLS_ABOVE = 12;
const CELLS_BELOW = 4;
const CELL_CHARACTERS = 6000;

/** The path by which the server finds the notebook's kernel. */
export function kernelPath(app: JupyterFrontEnd, panel: NotebookPanel): string | null {
  const { localPath } = panel.context;
  return isLocalNotebook(app, panel) ? localPath : null;
}

/** The server cuts the cells further, to fit its prompt. Outputs are never sent. */
export function surroundings(app: JupyterFrontEnd, panel: NotebookPanel, cell: Cell): CellRequest {
  const cells = panel.content.widgets;
  const index = cells.indexOf(cell);
  const above = cells.slice(Math.max(0, index - CELLS_ABOVE), index).reverse();
  const below = cells.slice(index + 1, index + 1 + CELLS_BELOW);
  return {
    path: kernelPath(app, panel),
    cell_type: typeOf(cell),
    language: String(panel.context.model.defaultKernelLanguage).slice(0, 40),
    above: above.map((one) => nearby(one, sourceOf(one).slice(-CELL_CHARACTERS))),
    below: below.map((one) => nearby(one, sourceOf(one).slice(0, CELL_CHARACTERS))),
  };
}

export function sourceOf(cell: Cell): string {
  return cell.model.sharedModel.getSource();
}

function nearby(cell: Cell, source: string): NearbyCell {
  return { cell_type: typeOf(cell), source };
}

function typeOf({ model }: Cell): NearbyCell["cell_type"] {
  return model.type === "code" || model.type === "markdown" ? model.type : "raw";
}
