import type { Chat, Project } from "../protocol/generated";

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

/** Where a chat works, from the Jupyter root. Undefined where Lab cannot see, as in scratch. */
export function workFolder(
  chat: Chat | undefined,
  projects: Record<string, Project>,
  root = "",
): string | undefined {
  if (!chat?.worktree) return projects[chat?.project_id ?? ""]?.path;
  const slashed = (path: string) => path.replaceAll("\\", "/").replace(/\/?$/, "/");
  const [folder, prefix] = [slashed(chat.worktree.folder), slashed(root)];
  return folder.startsWith(prefix) ? folder.slice(prefix.length, -1) : undefined;
}
