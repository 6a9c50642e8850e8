// Computes the rows of the chat list from the chats, the filter and the folded rows. Nothing here
// is recursive, because forks of forks can nest deeper than the call stack allows.
import type { Chat, Project } from "../../protocol/generated";
import { folderName } from "../../state/folders";

export interface TreeInput {
  chats: Chat[];
  projects: Record<string, Project>;
  filter: string;
  /** Whether each row is folded, by its key. By default only the archive is folded. */
  folds: Record<string, boolean>;
  /** The last midnight, in milliseconds. */
  today: number;
}

interface Branch {
  key: string;
  /** 0 for a group, 1 for the chats at its root, and so on. */
  depth: number;
  /** The number of chats below this row, at any depth. */
  count: number;
  isFolded: boolean;
}

/** `folder` is where the group's new chats start: null for scratch, undefined for the archive. */
export type GroupRow = Branch & { kind: "group"; name: string; folder: string | null | undefined };
export type ChatRow = Branch & { kind: "chat"; chat: Chat };
export type Row = GroupRow | ChatRow | { kind: "period"; key: string };

interface Node {
  chat: Chat;
  parent?: Node;
  children: Node[];
  /** The time of the latest activity in this subtree. */
  activeAt: number;
  count: number;
  /** Whether this chat or one of its descendants matches the filter. */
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
  const wanted = normalize(filter.trim());
  const isFolded = (key: string) => !wanted && (folds[key] ?? key === ARCHIVE);
  const roots = buildTrees(chats, wanted.split(/\s+/)).filter((root) => root.isShown);
  // Groups are ordered by activity alone, so that starring a chat does not move its group.
  roots.sort((one, other) => other.activeAt - one.activeAt);
  const groups = grouped(roots, (root) => groupOf(root.chat));
  const archiveLast = (key: string) => (key === ARCHIVE ? 1 : 0);
  groups.sort(([one], [other]) => archiveLast(one) - archiveLast(other));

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

/** Returns the keys of the rows that contain this chat: its group and its ancestors. */
export function containerKeysOf(chat: Chat, chats: Record<string, Chat | undefined>): string[] {
  const group = groupOf(chat);
  const keys = [group];
  let parent = chats[chat.parent_id ?? ""];
  while (parent && groupOf(parent) === group) {
    keys.push(parent.id);
    parent = chats[parent.parent_id ?? ""];
  }
  return keys;
}

function groupOf(chat: Chat): string {
  return chat.archived ? ARCHIVE : (chat.project_id ?? SCRATCH);
}

function periodOf(time: number, today: number): string {
  return PERIODS.find(({ daysBack }) => time >= today - daysBack * DAY_MS)?.name ?? "Older";
}

/** Removes case, and the accents of European alphabets. */
function normalize(text: string): string {
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .toLowerCase();
}

// Cached for each chat object, so that a keystroke does not normalise every title again.
const searchableTexts = new WeakMap<Chat, string>();

function searchableText(chat: Chat): string {
  const text =
    searchableTexts.get(chat) ??
    normalize([chat.title, chat.first_message, chat.worktree?.branch].join("\n"));
  searchableTexts.set(chat, text);
  return text;
}

function buildTrees(chats: Chat[], words: string[]): Node[] {
  const nodes = new Map<string | null, Node>();
  for (const chat of chats) {
    const isShown = words.every((word) => searchableText(chat).includes(word));
    nodes.set(chat.id, { chat, children: [], activeAt: chat.updated_at, count: 0, isShown });
  }
  const roots: Node[] = [];
  for (const node of nodes.values()) {
    const parent = nodes.get(node.chat.parent_id);
    if (parent && groupOf(parent.chat) === groupOf(node.chat)) node.parent = parent;
    if (node.parent) node.parent.children.push(node);
    else roots.push(node);
  }
  // The list grows while it is read, which visits the nodes breadth first.
  const parentsFirst = [...roots];
  for (const node of parentsFirst) {
    for (const child of node.children) parentsFirst.push(child);
  }
  for (const { parent, activeAt, count, isShown } of parentsFirst.reverse()) {
    if (!parent) continue;
    parent.activeAt = Math.max(parent.activeAt, activeAt);
    parent.isShown ||= isShown;
    if (isShown) parent.count += count + 1;
  }
  return roots;
}

function chatRows(roots: Node[], isFolded: (key: string) => boolean): ChatRow[] {
  const rows: ChatRow[] = [];
  const stack: Array<[Node, number]> = [];
  const visit = (siblings: Node[], depth: number) => {
    const shown = siblings.filter((node) => node.isShown).sort(bySiblingOrder);
    for (const node of shown.reverse()) stack.push([node, depth]);
  };
  visit(roots, 1);
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [{ chat, children, count }, depth] = next;
    const folded = count > 0 && isFolded(chat.id);
    rows.push({ kind: "chat", key: chat.id, chat, depth, count, isFolded: folded });
    if (!folded) visit(children, depth + 1);
  }
  return rows;
}

function bySiblingOrder(one: Node, other: Node): number {
  if (one.chat.starred !== other.chat.starred) return one.chat.starred ? -1 : 1;
  if (one.activeAt !== other.activeAt) return other.activeAt - one.activeAt;
  return one.chat.id < other.chat.id ? -1 : 1;
}

function grouped(nodes: Node[], keyOf: (node: Node) => string): Array<[string, Node[]]> {
  const groups = new Map<string, Node[]>(nodes.map((node) => [keyOf(node), []]));
  for (const node of nodes) groups.get(keyOf(node))?.push(node);
  return [...groups];
}
