import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { ToolbarButton } from "@jupyterlab/ui-components";
import { variantsApi } from "../../../client/http";
import { VARIANTS_CHANGED } from "../../../client/variants";
import { COMPARE_VARIANTS } from "../../labHost";

const NAME = "paddock-compare-variants";

/** Shows Compare in a notebook's toolbar while the notebook is a variant or has one. */
export function addCompareButton(app: JupyterFrontEnd, panel: NotebookPanel): void {
  let groupId: string | undefined;
  const button = new ToolbarButton({
    label: "Compare",
    tooltip: "Compare the original notebook with its variants",
    onClick: () => groupId && void app.commands.execute(COMPARE_VARIANTS, { id: groupId }),
  });
  button.hide();
  if (!panel.toolbar.insertAfter("paddock-variant", NAME, button)) {
    panel.toolbar.addItem(NAME, button);
  }

  const update = async () => {
    // If the server cannot be reached, the button stays as it is until the next change.
    const list = await variantsApi.list().catch(() => null);
    if (!list || panel.isDisposed) return;
    const path = panel.context.localPath;
    const variant =
      list.variants.find((one) => one.path === path) ??
      list.variants.find((one) => one.original_path === path);
    groupId = variant?.group_id;
    button.setHidden(!variant);
  };
  addEventListener(VARIANTS_CHANGED, update);
  panel.disposed.connect(() => removeEventListener(VARIANTS_CHANGED, update));
  void update();
}
