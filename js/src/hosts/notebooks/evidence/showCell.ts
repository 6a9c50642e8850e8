import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { CellAddress, LineAddress } from "../../../client/evidence";
import { openDocument } from "../../openDocument";
import { savedId } from "../cells";
import { showLine } from "./showLine";

/** Opens the notebook, makes the cell the active one and scrolls to it, or else to a line. */
export async function showCell(app: JupyterFrontEnd, place: CellAddress | LineAddress) {
  // This fails with a plain message if the file is gone.
  await app.serviceManager.contents.get(place.path, { content: false });
  if ("line" in place) return showLine(app, place);
  const { path, id, number } = place;
  const panel = await openDocument<NotebookPanel>(app, path, "Notebook");
  if (!panel) return;
  await Promise.all([panel.context.ready, panel.revealed]);
  const { model } = panel.context;
  const ids = [...model.cells].map((cell) => savedId(model, cell));
  const hasIds = ids[0] !== undefined;
  if (!hasIds && number === undefined) return;
  const index = hasIds ? ids.indexOf(id) : (number ?? 0) - 1;
  if (index < 0 || index >= ids.length) throw new Error(`That cell is no longer in ${path}.`);
  panel.content.deselectAll();
  panel.content.activeCellIndex = index;
  await panel.content.scrollToItem(index, "center");
}
