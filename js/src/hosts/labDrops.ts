import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { DropListener, IncomingFile } from "../client/host";

type Contents = JupyterFrontEnd["serviceManager"]["contents"];

const PATHS = "application/x-jupyter-icontents";

/** Lab's file browser drags with Lumino's own events, and not with the browser's. */
interface LuminoDrag extends Event {
  mimeData: { hasData(type: string): boolean; getData(type: string): string[] };
  proposedAction: string;
  dropAction: string;
}

export function watchDrops(
  contents: Contents,
  target: HTMLElement,
  listener: DropListener,
  signal: AbortSignal,
): void {
  const on = (type: string, isOver: boolean, then?: (paths: string[]) => void) => {
    const onDrag = (event: Event) => {
      const drag = event as LuminoDrag;
      if (!drag.mimeData.hasData(PATHS)) return;
      drag.preventDefault();
      drag.stopPropagation();
      drag.dropAction = drag.proposedAction;
      listener.hover(isOver);
      then?.(drag.mimeData.getData(PATHS));
    };
    target.addEventListener(type, onDrag, { signal });
  };
  on("lm-dragenter", true);
  on("lm-dragover", true);
  on("lm-dragleave", false);
  on("lm-drop", false, (paths) =>
    listener.drop(Promise.all(paths.map((path) => toIncomingFile(contents, path)))),
  );
}

async function toIncomingFile(contents: Contents, path: string): Promise<IncomingFile> {
  const { name, size, type } = await contents.get(path, { content: false });
  const read = async () => {
    if (type === "directory") throw new Error("It is a folder. Attach the files in it.");
    const response = await fetch(await contents.getDownloadUrl(path), { cache: "no-store" });
    if (!response.ok) throw new Error(`Jupyter did not give it (HTTP ${response.status}).`);
    return response.blob();
  };
  return { name, size: size ?? 0, read };
}
