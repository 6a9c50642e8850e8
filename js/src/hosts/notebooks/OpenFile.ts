import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";

// A save that hits a conflict waits for the user, so waiting for a save needs a time limit.
const SAVE_WAIT_MS = 3000;

/** Queues the saves of an open document, and tells whether its file has changed on disk. */
export class OpenFile {
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly contents: Contents.IManager,
  ) {
    // If two saves overlap, Lab mistakes the first for an outside change and asks the user.
    const save = context.save.bind(context);
    context.save = () => {
      const saved = this.saving.then(save);
      this.saving = saved.catch(() => {});
      return saved;
    };
  }

  /** Returns the file's metadata once the saves have ended, or null if it cannot be read. */
  async onDisk(hash: boolean): Promise<Contents.IModel | null> {
    const { saving } = this;
    await Promise.race([saving, new Promise((resolve) => setTimeout(resolve, SAVE_WAIT_MS))]);
    const { path } = this.context;
    const file = await this.contents.get(path, { content: false, hash }).catch(() => null);
    return saving === this.saving ? file : this.onDisk(hash);
  }

  /** Whether the file differs from what this tab last loaded or saved. */
  differs(file: Contents.IModel): boolean {
    const known = this.context.contentsModel;
    const field = file.hash && known?.hash ? "hash" : "last_modified";
    return file[field] !== known?.[field];
  }
}
