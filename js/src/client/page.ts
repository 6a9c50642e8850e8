interface PageConfig {
  baseUrl: string;
  wsUrl?: string;
  token?: string;
  paddockOpenOnLoad?: boolean;
  paddockEditHere?: boolean;
  paddockInlineCompletion?: boolean;
}

/** Returns the configuration that Jupyter wrote into the page. Throws outside a Jupyter page. */
export function pageConfig(): PageConfig {
  return JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "");
}

/** An absolute address on the Jupyter server. */
export function serverUrl(path: string): string {
  return new URL(pageConfig().baseUrl + path, location.href).href;
}

export const LINK_PARAMETER = "paddock";

export function chatLink(chatId: string): string {
  return serverUrl(`lab?${LINK_PARAMETER}=${chatId}`);
}
