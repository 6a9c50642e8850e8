// The command that opens Changes or Review in a tab. Every Lab loads this, and the tab on first use.
import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import type { Host } from "../client/host";
import type { ChangesTab } from "./ChangesTab";
import { OPEN_CHANGES } from "./labHost";

export function addChangesTab(
  app: JupyterFrontEnd,
  restorer: ILayoutRestorer | null,
  host: () => Host,
): void {
  const tabs = new WidgetTracker<ChangesTab>({ namespace: "paddock-changes" });
  app.commands.addCommand(OPEN_CHANGES, {
    describedBy: { args: { type: "object" } },
    execute: async (args) => (await import("./ChangesTab")).showChanges(app, tabs, host, args),
  });
  void restorer?.restore(tabs, {
    command: OPEN_CHANGES,
    args: (tab) => ({ ...tab.target }),
    name: (tab) => tab.id,
  });
}
