import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { IDocumentWidget } from "@jupyterlab/docregistry";

// Lab does not say which factory made a widget, so each is known by a field of its content.
const FIELDS = { Notebook: "activeCell", Editor: "editor" };

/**
 * Brings the file into view. The result is undefined if it opened in another browser tab, as files
 * do in Notebook 7. Asked for the page's own file, Notebook 7 would also close it in this page.
 */
export async function openDocument<View extends IDocumentWidget>(
  app: JupyterFrontEnd,
  path: string,
  factory?: keyof typeof FIELDS,
): Promise<View | undefined> {
  const views = ([...app.shell.widgets("main")] as View[]).filter(
    (view) => view.context?.path === path && (!factory || FIELDS[factory] in view.content),
  );
  const view = views.find((one) => one.isVisible) ?? views[0];
  if (!view) return app.commands.execute("docmanager:open", { path, factory });
  app.shell.activateById(view.id);
  return view;
}
