// The switch for following the agent. Every Lab loads this file, and the rest once a panel opens.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { INotebookTracker } from "@jupyterlab/notebook";
import type { ISettingRegistry } from "@jupyterlab/settingregistry";
import type { Host } from "../../client/host";

const TOGGLE = "paddock:toggle-follow";
const SETTING = "followAgent";

export function addFollow(
  app: JupyterFrontEnd,
  tracker: INotebookTracker,
  palette: ICommandPalette | null,
  loadSettings: () => Promise<ISettingRegistry.ISettings> | undefined,
): Host["follow"] {
  let settings: ISettingRegistry.ISettings | undefined;
  const loading = app.started.then(async () => {
    settings = await loadSettings();
  });
  const isOn = () => settings?.get(SETTING).composite !== false;
  app.commands.addCommand(TOGGLE, {
    describedBy: { args: { type: "object", properties: {} } },
    label: "Follow Paddock's Agent",
    isToggled: isOn,
    execute: () => loading.then(() => settings?.set(SETTING, !isOn())),
  });
  palette?.addItem({ command: TOGGLE, category: "Paddock" });
  return async (options) => {
    const [{ ChatFollower }] = await Promise.all([import("./ChatFollower"), loading]);
    return new ChatFollower(app, tracker, isOn, options);
  };
}
