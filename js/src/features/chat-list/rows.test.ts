import fc from "fast-check";
import { expect, test } from "vitest";
import type { Chat } from "../../protocol/generated";
import { type ChatRow, type Row, rowsOf } from "./rows";

const DAY = 86_400_000;
const TODAY = 100 * DAY;
const PROJECTS = {
  a: { id: "a", path: "work/a", name: "a", trusted: false },
  b: { id: "b", path: "b", name: "b", trusted: false },
};
const UNFOLDED = { archive: false };

function chat(id: string, fields: Partial<Chat> = {}): Chat {
  const plain = { title: id, first_message: "", project_id: "a", parent_id: null };
  return { id, ...plain, starred: false, archived: false, updated_at: TODAY, ...fields } as Chat;
}

function rows(chats: Chat[], filter = "", folds: Record<string, boolean> = UNFOLDED): Row[] {
  return rowsOf({ chats, projects: PROJECTS, filter, folds, today: TODAY });
}

const isChat = (row: Row): row is ChatRow => row.kind === "chat";
const ids = (all: Row[]) => all.filter(isChat).map((row) => row.key);
const sectionOf = (one: Chat) => (one.archived ? "archive" : one.project_id);

/** Returns the chat's ancestors, stopping at the first one in another section. */
function ancestors(one: Chat, chats: Chat[]): Chat[] {
  const parent = chats.find(({ id }) => id === one.parent_id);
  return parent && sectionOf(parent) === sectionOf(one)
    ? [parent, ...ancestors(parent, chats)]
    : [];
}

const words = fc.constantFrom("Sales", "sales report", "CHURN", "plot", "");
const anyChats = fc
  .array(
    fc.record({
      title: words,
      first_message: words,
      project_id: fc.constantFrom("a", "a", "b", null),
      starred: fc.boolean(),
      archived: fc.constantFrom(false, false, false, true),
      updated_at: fc.integer({ min: 50, max: 101 }).map((days) => days * DAY),
      back: fc.integer({ min: 0, max: 3 }),
    }),
    { maxLength: 40, size: "max" },
  )
  .map((all) =>
    all.map(({ back, ...fields }, index) =>
      chat(`c${index}`, { ...fields, parent_id: back ? `c${index - back}` : null }),
    ),
  );

function holds(check: (chats: Chat[]) => void) {
  fc.assert(
    fc.property(anyChats, (chats) => void check(chats)),
    { seed: 3, numRuns: 200 },
  );
}

test("every chat shows once", () => {
  holds((chats) => expect(ids(rows(chats)).sort()).toEqual(chats.map(({ id }) => id).sort()));
});

test("the order in which the chats come changes nothing among siblings", () => {
  holds((chats) => {
    const inA = chats.filter((one) => sectionOf(one) === "a");
    expect(rows(inA.toReversed())).toEqual(rows(inA));
  });
});

test("a chat stands below its parent, or is a root if that is not in its section", () => {
  holds((chats) => {
    const shown = rows(chats).filter(isChat);
    shown.forEach((row, index) => {
      const above = ancestors(row.chat, chats);
      expect(row.depth).toBe(above.length + 1);
      expect(shown.slice(0, index).findLast(({ depth }) => depth < row.depth)?.chat).toBe(above[0]);
    });
  });
});

test("a filter shows its matches and their ancestors, whatever is folded", () => {
  holds((chats) => {
    const matches = chats.filter((one) => /sales/i.test(one.title + one.first_message));
    const wanted = new Set(matches.flatMap((one) => [one, ...ancestors(one, chats)]));
    const keys = ["a", "b", "scratch", ...chats.map(({ id }) => id)];
    const folded = Object.fromEntries(keys.map((key) => [key, true]));
    expect(ids(rows(chats, " sALEs ", folded)).sort()).toEqual(
      [...wanted].map(({ id }) => id).sort(),
    );
  });
});

test("among siblings stars come first, then the newest activity in the subtree", () => {
  holds((chats) => {
    const subtree = (top: Chat) =>
      chats.filter((one) => one === top || ancestors(one, chats).includes(top));
    const rank = (one: Chat) =>
      Number(one.starred) * 1000 * DAY + Math.max(...subtree(one).map((below) => below.updated_at));
    let lastAtDepth: Chat[] = [];
    for (const row of rows(chats)) {
      const sibling = isChat(row) && lastAtDepth[row.depth];
      if (sibling) expect(rank(sibling)).toBeGreaterThanOrEqual(rank(row.chat));
      lastAtDepth = lastAtDepth.slice(0, isChat(row) ? row.depth : 0);
      if (isChat(row)) lastAtDepth[row.depth] = row.chat;
    }
  });
});

test("folding a chat hides what is below it, and counts it", () => {
  holds((chats) => {
    const below = chats.filter((one) => ancestors(one, chats).some(({ id }) => id === "c1"));
    const folded = rows(chats, "", { ...UNFOLDED, c1: true }).filter(isChat);
    const kept = ids(rows(chats)).filter((id) => !below.some((one) => one.id === id));
    expect(ids(folded)).toEqual(kept);
    expect(folded.find(({ key }) => key === "c1")?.count ?? 0).toBe(below.length);
  });
});

test("scratch chats are grouped by day, and the archive is last and folded", () => {
  const aged = (days: number) =>
    chat(`${days}`, { project_id: null, updated_at: TODAY - days * DAY });
  const chats = [
    chat("gone", { archived: true, updated_at: TODAY + 5 }),
    ...[0, 0.5, 3, 20, 31].map(aged),
  ];
  expect(
    rows(chats, "", {})
      .map(({ key }) => key)
      .join(),
  ).toBe("scratch,Today,0,Yesterday,0.5,Last 7 days,3,Last 30 days,20,Older,31,archive");
});

test("an accent matches however it is encoded", () => {
  expect(ids(rows([chat("c", { title: "Cafe\u0301" })], "CAFÉ"))).toEqual(["c"]);
});

test("forks of forks nest deeper than the stack", () => {
  const chats = Array.from({ length: 20_000 }, (_, n) => chat(`c${n}`, { parent_id: `c${n - 1}` }));
  expect(rows(chats).at(-1)).toMatchObject({ key: "c19999", depth: 20_000 });
});
