// From chats, a filter and folding to the rows of the list. Pure, and never recursive: forks of
// forks can nest deeper than the stack.
import type { Chat, Project } from "../../protocol/generated";
import { folderName } from "../../state/folders";

export interface TreeInput {
  chats: Chat[];
  projects: Record<string, Project>;
  filter: string;
  /** By a row's key. What is missing is unfolded, except for the archive. */
  folds: Record<string, boolean>;
  /** The last midnight, in milliseconds. */
  today: number;
}

interface Branch {
  key: string;
  /** 0 for a group, 1 for the chats at its root, and so on. */
  depth: number;
  /** All the chats below it. */
  count: number;
  isFolded: boolean;
}

/** `folder` is where its new chats begin: null for scratch, and undefined for the archive. */
export type GroupRow = Branch & { kind: "group"; name: string; folder: string | null | undefined };
export type ChatRow = Branch & { kind: "chat"; chat: Chat };
export type Row = GroupRow | ChatRow | { kind: "period"; key: string };

interface Node {
  chat: Chat;
  parent?: Node;
  children: Node[];
  /** The latest in the subtree. */
  activeAt: number;
  count: number;
  /** It matches the filter, or something below it does. */
  isShown: boolean;
}

const ARCHIVE = "archive";
const SCRATCH = "scratch";
const DAY_MS = 86_400_000;
const PERIODS = [
  { name: "Today", daysBack: 0 },
  { name: "Yesterday", daysBack: 1 },
  { name: "Last 7 days", daysBack: 7 },
  { name: "Last 30 days", daysBack: 30 },
];

export function rowsOf({ chats, projects, filter, folds, today }: TreeInput): Row[] {
  const wanted = comparable(filter.trim());
  const isFolded = (key: string) => !wanted && (folds[key] ?? key === ARCHIVE);
  const roots = forest(chats, wanted).filter((root) => root.isShown);
  // By activity alone, so that a star does not lift its whole group.
  roots.sort((one, other) => other.activeAt - one.activeAt);
  const groups = grouped(roots, (root) => groupOf(root.chat));
  groups.sort(([one], [other]) => Number(one === ARCHIVE) - Number(other === ARCHIVE));

  return groups.flatMap(([key, members]): Row[] => {
    const count = members.reduce((sum, root) => sum + root.count + 1, 0);
    const branch = { key, depth: 0, count, isFolded: isFolded(key) };
    const folder = key === ARCHIVE ? undefined : (projects[key]?.path ?? null);
    const name = folder === undefined ? "Archived" : folderName(folder);
    const group: Row = { kind: "group", name, folder, ...branch };
    if (branch.isFolded) return [group];
    if (key !== SCRATCH) return [group, ...chatRows(members, isFolded)];
    const periods = grouped(members, (root) => periodOf(root.activeAt, today));
    const dated = periods.flatMap(([period, within]): Row[] => [
      { kind: "period", key: period },
      ...chatRows(within, isFolded),
    ]);
    return [group, ...dated];
  });
}

/** The keys of the rows that hold a chat's. */
export function holdersOf(chat: Chat, chats: Record<string, Chat | undefined>): string[] {
  const group = groupOf(chat);
  const keys = [group];
  let parent = chats[chat.parent_id ?? ""];
  for (; parent && groupOf(parent) === group; parent = chats[parent.parent_id ?? ""])
    keys.push(parent.id);
  return keys;
}

function groupOf(chat: Chat): string {
  return chat.archived ? ARCHIVE : (chat.project_id ?? SCRATCH);
}

function periodOf(time: number, today: number): string {
  return PERIODS.find(({ daysBack }) => time >= today - daysBack * DAY_MS)?.name ?? "Older";
}

function comparable(text: string): string {
  return text.normalize().toLowerCase();
}

// Kept for as long as the chat is unchanged, so that a key does not pay for it again.
const searchableTexts = new WeakMap<Chat, string>();

function searchableText(chat: Chat): string {
  const text =
    searchableTexts.get(chat) ??
    comparable([chat.title, chat.first_message, chat.worktree?.branch].join("\n"));
  searchableTexts.set(chat, text);
  return text;
}

function forest(chats: Chat[], wanted: string): Node[] {
  const nodes = new Map<string | null, Node>();
  for (const chat of chats) {
    const isShown = searchableText(chat).includes(wanted);
    nodes.set(chat.id, { chat, children: [], activeAt: chat.updated_at, count: 0, isShown });
  }
  const roots: Node[] = [];
  for (const node of nodes.values()) {
    const parent = nodes.get(node.chat.parent_id);
    if (parent && groupOf(parent.chat) === groupOf(node.chat)) node.parent = parent;
    (node.parent?.children ?? roots).push(node);
  }
  const fromTheTop = [...roots];
  for (const node of fromTheTop) for (const child of node.children) fromTheTop.push(child);
  for (const { parent, activeAt, count, isShown } of fromTheTop.reverse()) {
    if (!parent) continue;
    parent.activeAt = Math.max(parent.activeAt, activeAt);
    parent.isShown ||= isShown;
    if (isShown) parent.count += count + 1;
  }
  return roots;
}

function chatRows(roots: Node[], isFolded: (key: string) => boolean): ChatRow[] {
  const rows: ChatRow[] = [];
  const waiting: Array<[Node, number]> = [];
  const visit = (siblings: Node[], depth: number) => {
    const shown = siblings.filter((node) => node.isShown).sort(bySiblingOrder);
    for (const node of shown.reverse()) waiting.push([node, depth]);
  };
  visit(roots, 1);
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [{ chat, children, count }, depth] = next;
    const folded = count > 0 && isFolded(chat.id);
    rows.push({ kind: "chat", key: chat.id, chat, depth, count, isFolded: folded });
    if (!folded) visit(children, depth + 1);
  }
  return rows;
}

function bySiblingOrder(one: Node, other: Node): number {
  const byStar = Number(other.chat.starred) - Number(one.chat.starred);
  return byStar || other.activeAt - one.activeAt || (one.chat.id < other.chat.id ? -1 : 1);
}

function grouped(nodes: Node[], keyOf: (node: Node) => string): Array<[string, Node[]]> {
  const groups = new Map<string, Node[]>(nodes.map((node) => [keyOf(node), []]));
  for (const node of nodes) groups.get(keyOf(node))?.push(node);
  return [...groups];
}
