// Joins a notebook's open copy ("mine") with its file ("theirs"), when both have changed.

export type Metadata = Record<string, unknown>;

/** `id` is missing in the file of an old notebook. */
export interface CellState {
  id?: string;
  type: string;
  source: string;
  count: number | null;
  metadata: Metadata;
}

/** One cell of the result. Where it has both versions, the rest says what to take from theirs. */
export interface Merged<Cell> {
  mine?: Cell;
  theirs?: Cell;
  takesSource?: boolean;
  takesOutputs?: boolean;
  metadata?: Metadata;
}

/** `base` is the notebook when the two were last the same. A cell that both changed stays twice. */
export function merge<Cell extends CellState>(
  base: CellState[],
  mine: Cell[],
  theirs: Cell[],
): Merged<Cell>[] {
  const [myBases, theirBases] = [pair(mine, base), pair(theirs, base)];
  const [mineOfBase, theirsOfBase] = [inverse(myBases), inverse(theirBases)];
  const twins = pair(
    mine.filter((cell) => !myBases.has(cell)),
    theirs.filter((cell) => !theirBases.has(cell)),
    { byPlace: false },
  );
  const places = new Map<Cell, Merged<Cell>[]>();
  for (const own of mine) {
    const old = myBases.get(own);
    const other = old ? theirsOfBase.get(old) : twins.get(own);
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

  const placesOf = (cells: Cell[]) => cells.map((cell) => places.get(cell)).filter((is) => !!is);
  const inBaseOrder = base.map((old) => mineOfBase.get(old)).filter((is) => !!is);
  const wasReordered = [...mine.filter((cell) => myBases.has(cell)).entries()].some(
    ([index, cell]) => cell !== inBaseOrder[index],
  );
  const [leading, following] = wasReordered ? [mine, theirs] : [theirs, mine];
  return weave(placesOf(leading), placesOf(following)).flat();
}

/** Each key as they have it, if only they changed it. */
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

/** Finds each cell among the others: by its id, by its source or, lacking an id, by its place. */
function pair<Cell extends CellState, Other extends CellState>(
  cells: Cell[],
  others: Other[],
  { byPlace = true } = {},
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
    if (!byPlace || cell.id !== undefined || pairs.has(cell)) continue;
    const previous = cells[index - 1];
    if (!previous || pairs.has(previous))
      match(cell, successors.get(previous && pairs.get(previous)));
  }
  return pairs;
}

function inverse<Key, Value>(map: Map<Key, Value>): Map<Value, Key> {
  return new Map([...map].map(([key, value]) => [value, key]));
}

/** `leading` in its order, with each item that only `following` has after the one it follows. */
function weave<Item>(leading: Item[], following: Item[]): Item[] {
  const after = new Map<Item | null, Item[]>([null, ...leading].map((item) => [item, []]));
  let anchor: Item | null = null;
  for (const item of following) {
    if (after.has(item)) anchor = item;
    else after.get(anchor)?.push(item);
  }
  return [...after].flatMap(([item, rest]) => (item === null ? rest : [item, ...rest]));
}
