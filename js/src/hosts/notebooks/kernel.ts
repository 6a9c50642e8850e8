import type * as wire from "../../protocol/generated";
import type { NotebookContext } from "./FileSync";

/** Connects an open notebook to the kernel that the server has given it, and records its name. */
export async function followKernel(
  context: NotebookContext,
  change: wire.SetKernel,
): Promise<void> {
  const { model, sessionContext } = context;
  // Lab would notice the session's new kernel by itself, but only at its next poll.
  await sessionContext.sessionManager.refreshRunning();
  if (sessionContext.session?.kernel?.id !== change.kernel_id) {
    await sessionContext.changeKernel({ id: change.kernel_id });
  }
  model.setMetadata("kernelspec", change.kernelspec);
  if (change.language_info.name) model.setMetadata("language_info", change.language_info);
  if (!model.collaborative) model.dirty = true;
}

/** Connects a notebook that has no kernel to the one that the server has started to run its cells. */
export async function joinKernel({ sessionContext }: NotebookContext): Promise<void> {
  const { sessionManager } = sessionContext;
  await sessionManager.refreshRunning();
  const session = [...sessionManager.running()].find(({ path }) => path === sessionContext.path);
  if (session?.kernel && sessionContext.hasNoKernel) {
    await sessionContext.changeKernel({ id: session.kernel.id });
  }
}
