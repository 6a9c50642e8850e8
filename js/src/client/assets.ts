import { serverUrl } from "./page";

interface Manifest {
  script: string;
  style: string;
  mathStyle: string;
}

const FOLDER = "static/paddock_jupyter/";

/** Looks up the URLs of built files. The `v` parameter makes Jupyter allow browser caching. */
export async function assetUrls(): Promise<(name: keyof Manifest) => string> {
  const response = await fetch(serverUrl(`${FOLDER}manifest.json`), { cache: "no-store" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const manifest: Manifest = await response.json();
  return (name) => serverUrl(`${FOLDER}${manifest[name]}?v=1`);
}

export function loadStyle(href: string): Promise<unknown> {
  const links = [...document.querySelectorAll("link")];
  if (links.some((link) => link.href === href)) return Promise.resolve();
  return new Promise((onload, onerror) => {
    const link = document.createElement("link");
    document.head.append(Object.assign(link, { rel: "stylesheet", href, onload, onerror }));
  });
}
