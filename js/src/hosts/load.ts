import { assetUrls, loadStyle } from "../client/assets";
import type { Host, Mount, MountedPanel, MountOptions } from "../client/host";

/** The Lab plugin publishes its host here, because widgets are bundled separately from it. */
export const shared = globalThis as { paddockHostFor?: (element: HTMLElement) => Host };

const NOTICE_DELAY_MS = 2500;
const UNREACHABLE =
  "Paddock cannot reach its server extension. Use JupyterLab or Notebook 7, with " +
  "paddock-jupyter installed where Jupyter runs. After installing it, restart Jupyter.";

/** Loads the panel from the server and mounts it. On failure, shows a notice and returns null. */
export async function loadPanel(
  element: HTMLElement,
  options: MountOptions,
): Promise<MountedPanel | null> {
  const notice = Object.assign(document.createElement("div"), { textContent: UNREACHABLE });
  notice.style.cssText = "padding: 10px; color: var(--jp-ui-font-color1)";
  // Loading continues after the notice appears, in case the server is only slow.
  const noticeTimer = setTimeout(() => element.append(notice), NOTICE_DELAY_MS);
  try {
    const urlOf = await assetUrls().finally(() => clearTimeout(noticeTimer));
    const [{ mount }]: [{ mount: Mount }, unknown] = await Promise.all([
      import(/* webpackIgnore: true */ urlOf("script")),
      loadStyle(urlOf("style")),
    ]);
    notice.remove();
    return mount(element, options);
  } catch (error) {
    console.error("Paddock did not load:", error);
    element.append(notice);
    return null;
  }
}
