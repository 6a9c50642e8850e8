import type { Chat, Project } from "../../protocol/generated";

export interface Group {
  /** Null for the scratch chats. */
  project: Project | null;
  chats: Chat[];
}

/** The chats by project. Groups, and the chats in each, come with the latest activity first. */
export function groupChats(chats: Chat[], projects: Record<string, Project>): Group[] {
  const groups = new Map<string | null, Group>();
  for (const chat of chats.toSorted((one, other) => other.updated_at - one.updated_at)) {
    const project = projects[chat.project_id ?? ""] ?? null;
    const group = groups.get(chat.project_id) ?? { project, chats: [] };
    group.chats.push(chat);
    groups.set(chat.project_id, group);
  }
  return [...groups.values()];
}
