// Joins a notebook's open copy ("mine") with its file ("theirs"), when both have changed.

export type Metadata = Record<string, unknown>;

/** `id` is missing for cells from a file in an old notebook format. */
export interface CellState {
  id?: string;
  type: string;
  source: string;
  count: number | null;
  metadata: Metadata;
}

/**
 * One cell of the result. If it has both versions, the other fields say what to take from theirs.
 */
export interface Merged<Cell> {
  mine?: Cell;
  theirs?: Cell;
  takesSource?: boolean;
  takesOutputs?: boolean;
  metadata?: Metadata;
}

/**
 * A three-way merge from the common `base`. If both sides changed a cell, both versions are kept.
 */
export function merge<Cell extends CellState>(
  base: CellState[],
  mine: Cell[],
  theirs: Cell[],
): Merged<Cell>[] {
  const myBases = pair(mine, base);
  const theirBases = pair(theirs, base);
  const mineOfBase = inverse(myBases);
  const theirsOfBase = inverse(theirBases);
  const addedOnBothSides = pair(
    mine.filter((cell) => !myBases.has(cell)),
    theirs.filter((cell) => !theirBases.has(cell)),
    { byPosition: false },
  );
  const places = new Map<Cell, Merged<Cell>[]>();
  for (const own of mine) {
    const old = myBases.get(own);
    const other = old ? theirsOfBase.get(old) : addedOnBothSides.get(own);
    if (other) {
      const joined = join(old, own, other);
      places.set(own, joined).set(other, joined);
    } else if (!old || isEdited(own, old)) places.set(own, [{ mine: own }]);
  }
  for (const other of theirs) {
    const old = theirBases.get(other);
    if (!places.has(other) && (!old || isEdited(other, old)))
      places.set(other, [{ theirs: other }]);
  }

  const placesOf = (cells: Cell[]) =>
    cells.map((cell) => places.get(cell)).filter((place) => place !== undefined);
  const inBaseOrder = base.map((old) => mineOfBase.get(old)).filter((cell) => cell !== undefined);
  const inMyOrder = mine.filter((cell) => myBases.has(cell));
  const wasReordered = inMyOrder.some((cell, index) => cell !== inBaseOrder[index]);
  const [leading, following] = wasReordered ? [mine, theirs] : [theirs, mine];
  return interleave(placesOf(leading), placesOf(following)).flat();
}

/** Takes my value for each key that I changed, and their value for every other key. */
export function mergeMetadata(base: Metadata, mine: Metadata, theirs: Metadata): Metadata {
  const merged = Object.keys({ ...mine, ...theirs }).map((key) => {
    const isMine = JSON.stringify(mine[key]) !== JSON.stringify(base[key]);
    return [key, isMine ? mine[key] : theirs[key]];
  });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

function join<Cell extends CellState>(
  base: CellState | undefined,
  mine: Cell,
  theirs: Cell,
): Merged<Cell>[] {
  const takesSource = isEdited(mine, theirs) && (!base || isEdited(theirs, base));
  if (takesSource && (!base || isEdited(mine, base))) return [{ mine }, { theirs }];
  const before = base?.count ?? null;
  const theirsRanLater = theirs.count !== before && (theirs.count ?? 0) >= (mine.count ?? 0);
  const takesOutputs = mine.count === before || theirsRanLater;
  const metadata = mergeMetadata(base?.metadata ?? {}, mine.metadata, theirs.metadata);
  return [{ mine, theirs, takesSource, takesOutputs, metadata }];
}

function isEdited(cell: CellState, from: CellState): boolean {
  return cell.source !== from.source || cell.type !== from.type;
}

/** Matches cells with `others` by id, then by source, and then by position if they have no id. */
function pair<Cell extends CellState, Other extends CellState>(
  cells: Cell[],
  others: Other[],
  { byPosition = true } = {},
): Map<Cell, Other> {
  const pairs = new Map<Cell, Other>();
  const free = new Set(others);
  const match = (cell: Cell, other: Other | undefined) => {
    if (other && free.delete(other)) pairs.set(cell, other);
  };
  for (const key of ["id", "source"] as const) {
    const byKey = Map.groupBy(free, (other) => other[key]);
    for (const cell of cells) {
      if (!pairs.has(cell) && cell[key] !== undefined) match(cell, byKey.get(cell[key])?.shift());
    }
  }
  const successors = new Map(others.map((other, index) => [others[index - 1], other]));
  for (const [index, cell] of cells.entries()) {
    if (!byPosition || cell.id !== undefined || pairs.has(cell)) continue;
    const previous = cells[index - 1];
    if (!previous || pairs.has(previous))
      match(cell, successors.get(previous && pairs.get(previous)));
  }
  return pairs;
}

function inverse<Key, Value>(map: Map<Key, Value>): Map<Value, Key> {
  return new Map([...map].map(([key, value]) => [value, key]));
}

/**
 * Keeps the order of `leading`, and inserts each item that only `following` has after its
 * predecessor there.
 */
function interleave<Item>(leading: Item[], following: Item[]): Item[] {
  const after = new Map<Item | null, Item[]>([null, ...leading].map((item) => [item, []]));
  let anchor: Item | null = null;
  for (const item of following) {
    if (after.has(item)) anchor = item;
    else after.get(anchor)?.push(item);
  }
  return [...after].flatMap(([item, rest]) => (item === null ? rest : [item, ...rest]));
}
