import { Notification } from "@jupyterlab/apputils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import type { OpenEditor } from "./OpenEditor";
import { lacksEdits, reloadText } from "./reloadText";

const NOTICE_MS = 5000;

/** Reloads an open file that has changed on disk, or tells the user what that would cost them. */
export class EditorReloader {
  private readonly context: DocumentRegistry.Context;
  private warning: { id: string; about: string } | null = null;

  constructor(
    private readonly editor: OpenEditor,
    private readonly contents: Contents.IManager,
  ) {
    this.context = editor.context;
    this.context.fileChanged.connect(() => this.dismissWarning());
    this.context.disposed.connect(() => this.dismissWarning());
  }

  async update(file: Contents.IModel): Promise<void> {
    const { model } = this.context;
    if (!model.dirty && (await this.reload(() => !model.dirty))) this.reportSavedEdits(file);
    else if (model.dirty && !this.context.isDisposed) this.warn(file);
  }

  dismissWarning(): void {
    if (this.warning) Notification.dismiss(this.warning.id);
    this.warning = null;
  }

  private async reload(mayReplace: () => boolean): Promise<boolean> {
    if (this.editor.isText) return reloadText(this.context, this.contents, mayReplace);
    await this.context.revert();
    return true;
  }

  private warn({ name, last_modified }: Contents.IModel): void {
    if (this.warning?.about === last_modified) return;
    this.dismissWarning();
    const { model } = this.context;
    const keepBoth = async () => {
      const text = model.toString();
      await this.saveCopy(text);
      await this.reload(() => model.toString() === text);
    };
    const actions = [this.action("Discard my edits", () => this.reload(() => true))];
    if (this.editor.isText) actions.unshift(this.action("Keep both", keepBoth));
    const message = `${name} changed on disk. It has unsaved edits here, so it was not reloaded.`;
    const id = Notification.warning(message, { autoClose: false, actions });
    this.warning = { id, about: last_modified };
  }

  /** Edits that Paddock saved for a checkpoint no longer look unsaved, but are still the user's. */
  private reportSavedEdits({ name }: Contents.IModel): void {
    const saved = this.editor.savedEdits;
    if (!saved) return;
    if (lacksEdits(saved.base, saved.edited, this.context.model.toString())) {
      this.editor.savedEdits = null;
      const actions = [this.action("Save my version as a copy", () => this.saveCopy(saved.edited))];
      const message = `${name} changed on disk, and no longer has all of your recent edits.`;
      Notification.warning(message, { autoClose: false, actions });
    } else if (!saved.wasReported) {
      saved.wasReported = true;
      const message = `${name} changed on disk. Your edits were saved first, and are still in it.`;
      Notification.info(message, { autoClose: NOTICE_MS });
    }
  }

  private async saveCopy(content: string): Promise<void> {
    const { path } = this.context;
    const folder = path.split("/").slice(0, -1).join("/");
    // Jupyter picks a name that is free.
    const copy = await this.contents.copy(path, folder);
    await this.contents.save(copy.path, { type: "file", format: "text", content });
    Notification.success(`Your version is in ${copy.name}.`, { autoClose: NOTICE_MS });
  }

  /** A notification closes when its button is pressed, so a failure must offer the button again. */
  private action(label: string, work: () => Promise<unknown>): Notification.IAction {
    const callback = () =>
      void this.editor.runInOrder(work).catch((error) => {
        const actions = [{ label, callback }];
        Notification.error(`That did not work: ${error.message}`, { autoClose: false, actions });
      });
    return { label, callback };
  }
}
