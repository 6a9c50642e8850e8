// The commands for cell states. Every Lab loads this file, and the rest only once it is needed.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { INotebookTracker } from "@jupyterlab/notebook";
import type { ISettingRegistry } from "@jupyterlab/settingregistry";
import { browserStorage } from "../../../client/storage";
import { isLocalNotebook } from "../local";
import type { NotebookLink } from "../NotebookLink";
import type { CellStates } from "./CellStates";

const RUN_STALE = "paddock:run-stale-cells";
const TOGGLE = "paddock:toggle-cell-states";
const WAS_OPENED_KEY = "was-opened";

/** Returns the function to call when the user opens Paddock, which makes the marks appear. */
export function addCellStates(
  app: JupyterFrontEnd,
  link: NotebookLink,
  tracker: INotebookTracker,
  palette: ICommandPalette | null,
  loadSettings: () => Promise<ISettingRegistry.ISettings> | undefined,
): () => void {
  let loading: Promise<CellStates> | undefined;
  let loaded: CellStates | undefined;
  const load = () => {
    browserStorage.set(WAS_OPENED_KEY, true);
    loading ??= import("./CellStates").then(async ({ CellStates }) => {
      loaded = new CellStates(app, link, tracker, await loadSettings());
      return loaded;
    });
    return loading;
  };

  const describedBy = { args: { type: "object", properties: {} } };
  app.commands.addCommand(RUN_STALE, {
    describedBy,
    label: "Run Stale Cells",
    isEnabled: () => isLocalNotebook(app, tracker.currentWidget),
    async execute() {
      const panel = tracker.currentWidget;
      if (isLocalNotebook(app, panel)) await (await load()).runStale(panel);
    },
  });
  app.commands.addCommand(TOGGLE, {
    describedBy,
    label: "Show Stale Cell Marks",
    isToggled: () => loaded?.isShown ?? false,
    async execute() {
      const wasShown = loaded?.isShown;
      await (await load()).setShown(!wasShown);
    },
  });
  for (const command of [RUN_STALE, TOGGLE]) palette?.addItem({ command, category: "Paddock" });

  if (browserStorage.get(WAS_OPENED_KEY)) void app.restored.then(load);
  return load;
}
