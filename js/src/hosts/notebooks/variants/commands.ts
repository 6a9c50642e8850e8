// The commands for variants. Every Lab loads this file, and the rest only once it is needed.
import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { type ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import type { INotebookTracker } from "@jupyterlab/notebook";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { MountedPanel } from "../../../client/host";
import { variantIcon } from "../../icons";
import { COMPARE_VARIANTS } from "../../labHost";
import { isLocalNotebook } from "../local";
import type { CompareTab } from "./CompareTab";

const TRY_VARIANT = "paddock:try-variant";

export function addVariants(
  app: JupyterFrontEnd,
  tracker: INotebookTracker,
  rendermime: IRenderMimeRegistry,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
  showSidebar: () => Promise<MountedPanel | null>,
): void {
  app.commands.addCommand(TRY_VARIANT, {
    describedBy: { args: { type: "object", properties: {} } },
    label: "Try a Variant…",
    caption: "Try a variant: work on a copy with its own kernel",
    icon: ({ toolbar }) => (toolbar ? variantIcon : undefined),
    async execute() {
      const panel = tracker.currentWidget;
      if (isLocalNotebook(app, panel)) (await showSidebar())?.tryVariant(panel.context.localPath);
    },
  });
  palette?.addItem({ command: TRY_VARIANT, category: "Paddock" });

  const tabs = new WidgetTracker<CompareTab>({ namespace: "paddock-compare" });
  app.commands.addCommand(COMPARE_VARIANTS, {
    describedBy: { args: { type: "object", properties: { id: { type: "string" } } } },
    execute: async ({ id }) =>
      (await import("./CompareTab")).showComparison(app, tabs, rendermime, String(id)),
  });
  void restorer?.restore(tabs, {
    command: COMPARE_VARIANTS,
    args: (tab) => ({ id: tab.groupId }),
    name: (tab) => tab.groupId,
  });
}
