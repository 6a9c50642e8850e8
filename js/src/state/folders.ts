import type { Chat, Project } from "../protocol/generated";

export function containsPath(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** Returns the innermost project folder that contains `folder`, or `folder` itself if none does. */
export function projectFolderFor(
  folder: string,
  projects: Iterable<Pick<Project, "path">>,
): string {
  let innermost: string | null = null;
  for (const { path } of projects) {
    if (containsPath(path, folder) && (innermost === null || path.length > innermost.length))
      innermost = path;
  }
  return innermost ?? folder;
}

export function folderName(folder: string | null): string {
  if (folder === null) return "Scratch";
  return folder.split("/").at(-1) || "Jupyter root";
}

/**
 * The chat's folder, relative to the Jupyter root. Undefined if Lab cannot see it, as in scratch.
 */
export function workFolder(
  chat: Chat | undefined,
  projects: Record<string, Project>,
  root = "",
): string | undefined {
  if (!chat?.worktree) return projects[chat?.project_id ?? ""]?.path;
  const slashed = (path: string) => path.replaceAll("\\", "/").replace(/\/?$/, "/");
  const folder = slashed(chat.worktree.folder);
  const prefix = slashed(root);
  return folder.startsWith(prefix) ? folder.slice(prefix.length, -1) : undefined;
}
