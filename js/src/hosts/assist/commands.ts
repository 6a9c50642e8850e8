// Registers Edit here and inline completion. Every Lab loads this file, and the rest only on use.
import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { ICompletionProviderManager } from "@jupyterlab/completer";
import { INotebookTracker } from "@jupyterlab/notebook";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { editIcon } from "@jupyterlab/ui-components";
import { pageConfig } from "../../client/page";
import { chatIcon } from "../icons";
import type { Completer } from "./Completer";

const EDIT = "paddock:edit-here";
const TOGGLE_COMPLETION = "paddock:toggle-inline-completion";
const PROVIDER = "paddock";
const describedBy = { args: { type: "object", properties: {} } };

function addEditHere(app: JupyterFrontEnd, tracker: INotebookTracker): void {
  app.commands.addCommand(EDIT, {
    describedBy,
    label: "Edit Here with Paddock",
    caption: "Edit here",
    icon: ({ toolbar }) => (toolbar ? editIcon : undefined),
    isEnabled: () => tracker.currentWidget !== null,
    async execute() {
      const panel = tracker.currentWidget;
      if (!panel) return;
      // Lab leaves edit mode as soon as the focus moves.
      const { activeCell, mode } = panel.content;
      // Until the prompt has loaded, keys would change the cell or run Lab's one-letter commands.
      const keys = document.createElement("input");
      keys.style.cssText = "position:fixed;top:0;opacity:0";
      document.body.append(keys);
      keys.focus();
      try {
        await (await import("./editHere")).editHere(app, panel, activeCell, mode, keys);
      } finally {
        keys.remove();
      }
    },
  });
  tracker.currentChanged.connect(() => app.commands.notifyCommandChanged(EDIT));
}

function addCompletion(
  app: JupyterFrontEnd,
  tracker: INotebookTracker,
  manager: ICompletionProviderManager,
  settings: ISettingRegistry,
): void {
  let isOn = false;
  let loading: Promise<Completer> | undefined;
  const load = () => {
    loading ??= import("./Completer").then(({ Completer }) => new Completer(app, tracker));
    return loading;
  };
  manager.registerInlineProvider({
    identifier: PROVIDER,
    name: "Paddock",
    icon: chatIcon,
    // Lab turns a provider on unless its defaults say otherwise.
    schema: { default: { enabled: false, debouncerDelay: 400, timeout: 15_000 } },
    configure(chosen) {
      isOn = chosen?.enabled === true;
      if (isOn || loading) void load().then((completer) => completer.setOn(isOn));
    },
    fetch: async (request, { widget }) => ({
      items: isOn ? await (await load()).fetch(request, widget) : [],
    }),
    async *stream(token) {
      yield* (await load()).stream(token);
    },
  });
  app.commands.addCommand(TOGGLE_COMPLETION, {
    describedBy,
    label: "Inline Completion by Paddock",
    isToggled: () => isOn,
    execute: async () => (await import("./labSetting")).setEnabled(settings, PROVIDER, !isOn),
  });
}

export const assistPlugin: JupyterFrontEndPlugin<void> = {
  id: "paddock-jupyter:assist",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICompletionProviderManager, ISettingRegistry, ICommandPalette],
  activate(
    app,
    tracker: INotebookTracker,
    manager: ICompletionProviderManager | null,
    settings: ISettingRegistry | null,
    palette: ICommandPalette | null,
  ) {
    const { paddockEditHere, paddockInlineCompletion } = pageConfig();
    if (paddockEditHere) addEditHere(app, tracker);
    if (paddockInlineCompletion && manager && settings) {
      addCompletion(app, tracker, manager, settings);
    }
    for (const command of [EDIT, TOGGLE_COMPLETION]) {
      if (app.commands.hasCommand(command)) palette?.addItem({ command, category: "Paddock" });
    }
  },
};
