import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { NotebookPanel } from "@jupyterlab/notebook";

/** A notebook on another drive, such as a bucket, is not a file that the server could work on. */
export function isLocalNotebook(
  app: JupyterFrontEnd,
  panel: NotebookPanel | null,
): panel is NotebookPanel {
  const { contents } = app.serviceManager;
  return panel !== null && ["", "RTC"].includes(contents.driveName(panel.context.path));
}
