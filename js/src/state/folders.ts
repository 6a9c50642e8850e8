import type { Project } from "../protocol/generated";

export function holds(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The innermost project that holds the folder, or else the folder itself, to become one. */
export function homeOf(folder: string, projects: Iterable<Pick<Project, "path">>): string {
  let home: string | null = null;
  for (const { path } of projects) {
    if (holds(path, folder) && (home === null || path.length > home.length)) home = path;
  }
  return home ?? folder;
}

export function folderName(folder: string | null): string {
  if (folder === null) return "Scratch";
  return folder.split("/").at(-1) || "Jupyter root";
}
