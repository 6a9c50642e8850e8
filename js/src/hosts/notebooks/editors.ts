// Links the files that are open in Lab's text editors and viewers to the server.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { IDocumentWidgetOpener } from "@jupyterlab/docmanager";
import type { IDocumentWidget } from "@jupyterlab/docregistry";
import type { NotebookLink } from "./NotebookLink";

export function linkEditors(
  app: JupyterFrontEnd,
  opener: IDocumentWidgetOpener,
  link: NotebookLink,
): void {
  const attach = async ({ context }: Partial<IDocumentWidget>) => {
    await context?.ready;
    // Real-time collaboration keeps a document and its file in sync by itself.
    if (!context || context.isDisposed || context.model.collaborative) return;
    const isLocal = app.serviceManager.contents.driveName(context.path) === "";
    if (isLocal && context.contentsModel?.type === "file") link.registerEditor(context);
  };
  for (const widget of mainWidgets(app)) void attach(widget);
  opener.opened.connect((_, widget) => attach(widget));
}

/** Closes every view of a deleted file, except those with unsaved edits. */
export function closeDeleted(app: JupyterFrontEnd, path: string): void {
  for (const widget of mainWidgets(app)) {
    if (widget.context?.localPath === path && !widget.context.model.dirty) widget.close?.();
  }
}

function mainWidgets(app: JupyterFrontEnd): Partial<IDocumentWidget>[] {
  return [...(app.shell.widgets("main") as Iterable<Partial<IDocumentWidget>>)];
}
