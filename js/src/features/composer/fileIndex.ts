// Fuzzy search over a project's paths. It yields between slices, so that typing is never blocked.
import type { FileList } from "../../protocol/generated";

const MAX_MATCHES = 30;
const PATHS_PER_SLICE = 10_000;
// A better kind of match wins over any difference in length.
const KIND_WEIGHT = 10_000;

export class FileIndex {
  private constructor(
    private readonly paths: string[],
    private readonly normalizedPaths: string[],
    readonly isTruncated: boolean,
  ) {}

  static async of(list: FileList): Promise<FileIndex> {
    const paths = list.paths ? list.paths.split("\n") : [];
    const normalizedPaths: string[] = [];
    for (const path of paths) {
      normalizedPaths.push(normalize(path));
      if (normalizedPaths.length % PATHS_PER_SLICE === 0) await nextTask();
    }
    return new FileIndex(paths, normalizedPaths, list.is_cut);
  }

  /** Returns the matches, best first. Rejects when `signal` aborts. */
  async search(typed: string, signal: AbortSignal): Promise<string[]> {
    const wanted = normalize(typed);
    const best: Array<{ path: string; cost: number }> = [];
    for (const [index, path] of this.paths.entries()) {
      if ((index + 1) % PATHS_PER_SLICE === 0) {
        await nextTask();
        signal.throwIfAborted();
      }
      const cost = costOf(this.normalizedPaths[index] ?? "", wanted);
      const costToBeat = best[MAX_MATCHES - 1]?.cost ?? Number.POSITIVE_INFINITY;
      if (cost >= costToBeat) continue;
      const rank = best.findLastIndex((other) => other.cost <= cost) + 1;
      best.splice(rank, 0, { path, cost });
    }
    return best.slice(0, MAX_MATCHES).map(({ path }) => path);
  }
}

function normalize(text: string): string {
  return text.normalize().toLowerCase();
}

/** Yields to the event loop without the minimum delay that `setTimeout` has. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}

/** A lower cost is a better match. Infinity means that the path does not match. */
function costOf(path: string, wanted: string): number {
  if (!hasSubsequence(path, wanted, 0)) return Number.POSITIVE_INFINITY;
  return kindOfMatch(path, wanted) * KIND_WEIGHT + path.length;
}

function kindOfMatch(path: string, wanted: string): number {
  const nameStart = path.lastIndexOf("/") + 1;
  if (path.startsWith(wanted, nameStart)) return 0;
  if (path.includes(wanted, nameStart)) return 1;
  if (path.includes(wanted)) return 2;
  return hasSubsequence(path, wanted, nameStart) ? 3 : 4;
}

function hasSubsequence(path: string, wanted: string, start: number): boolean {
  let next = start;
  for (const character of wanted) {
    next = path.indexOf(character, next) + 1;
    if (next === 0) return false;
  }
  return true;
}
