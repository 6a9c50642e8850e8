import type { ISessionContext } from "@jupyterlab/apputils";

interface SessionInternals {
  _ready: { resolve(): void };
}

/**
 * Makes a notebook that is opening without a kernel start one when the user first runs a cell.
 * Its session is not `ready` before it has a kernel. ipywidgets looks for the kernel only once, at
 * that moment, and would otherwise never draw a widget in this notebook.
 */
export function waitForKernel(sessionContext: ISessionContext): void {
  const { _ready: ready } = sessionContext as unknown as SessionInternals;
  const resolve = ready.resolve.bind(ready);
  const resolveIfConnected = () => {
    if (sessionContext.session?.kernel) resolve();
  };
  ready.resolve = () => {
    sessionContext.kernelPreference = { ...sessionContext.kernelPreference, shouldStart: true };
    resolveIfConnected();
  };
  sessionContext.kernelChanged.connect(resolveIfConnected);
}
