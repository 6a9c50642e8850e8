import { assetUrls, loadStyle } from "../client/assets";
import type { Host, Mount, MountedPanel, MountOptions } from "../client/host";

/** Where the Lab plugin leaves a host for the widgets, which are bundled apart from it. */
export const shared = globalThis as { paddockHostFor?: (element: HTMLElement) => Host };

const SILENCE_MS = 2500;
const UNREACHABLE =
  "Paddock cannot reach its server extension. Use JupyterLab or Notebook 7, with " +
  "paddock-jupyter installed where Jupyter runs. After installing it, restart Jupyter.";

/** Fetches the panel from the server. If that fails, says so in its place and gives null. */
export async function loadPanel(
  element: HTMLElement,
  options: MountOptions,
): Promise<MountedPanel | null> {
  const notice = Object.assign(document.createElement("div"), { textContent: UNREACHABLE });
  notice.style.cssText = "padding: 10px; color: var(--jp-ui-font-color1)";
  // A server that is only slow still gets its panel.
  const silence = setTimeout(() => element.append(notice), SILENCE_MS);
  try {
    const urlOf = await assetUrls().finally(() => clearTimeout(silence));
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
