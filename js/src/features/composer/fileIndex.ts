// Fuzzy search over a project's paths, in slices, so that no key waits for it.
import type { FileList } from "../../protocol/generated";

const MOST_MATCHES = 30;
const PATHS_PER_SLICE = 10_000;
// A better kind of match wins over any difference in length.
const KIND_WEIGHT = 10_000;

export class FileIndex {
  private constructor(
    private readonly paths: string[],
    private readonly comparables: string[],
    readonly isCut: boolean,
  ) {}

  static async of(list: FileList): Promise<FileIndex> {
    const paths = list.paths ? list.paths.split("\n") : [];
    const comparables: string[] = [];
    for (const path of paths) {
      if (comparables.push(comparable(path)) % PATHS_PER_SLICE === 0) await nextTask();
    }
    return new FileIndex(paths, comparables, list.is_cut);
  }

  /** The best first. Rejects when `signal` aborts. */
  async search(typed: string, signal: AbortSignal): Promise<string[]> {
    const wanted = comparable(typed);
    const best: Array<{ path: string; cost: number }> = [];
    for (const [index, path] of this.paths.entries()) {
      if ((index + 1) % PATHS_PER_SLICE === 0) {
        await nextTask();
        signal.throwIfAborted();
      }
      const cost = costOf(this.comparables[index] ?? "", wanted);
      if (cost >= (best[MOST_MATCHES - 1]?.cost ?? Number.POSITIVE_INFINITY)) continue;
      best.splice(best.findLastIndex((other) => other.cost <= cost) + 1, 0, { path, cost });
    }
    return best.slice(0, MOST_MATCHES).map(({ path }) => path);
  }
}

function comparable(text: string): string {
  return text.normalize().toLowerCase();
}

/** Unlike a timer's, this wait has no least length. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}

/** Lower is better, and infinite is no match. */
function costOf(path: string, wanted: string): number {
  if (!holdsInOrder(path, wanted, 0)) return Number.POSITIVE_INFINITY;
  return kindOfMatch(path, wanted) * KIND_WEIGHT + path.length;
}

function kindOfMatch(path: string, wanted: string): number {
  const nameStart = path.lastIndexOf("/") + 1;
  if (path.startsWith(wanted, nameStart)) return 0;
  if (path.includes(wanted, nameStart)) return 1;
  if (path.includes(wanted)) return 2;
  return holdsInOrder(path, wanted, nameStart) ? 3 : 4;
}

function holdsInOrder(path: string, wanted: string, start: number): boolean {
  let next = start;
  for (const character of wanted) {
    next = path.indexOf(character, next) + 1;
    if (next === 0) return false;
  }
  return true;
}
