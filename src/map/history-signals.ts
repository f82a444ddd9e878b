/** What Git's history says about files: commits like the task, files that change often, and files that change together. */
import { add } from './file-entry';
import { type Activity, fileTerm } from './history';
import type { IndexFile } from './index-file';
import { hashTerm } from './index-format';
import type { Request } from './request';
import { best, bm25, rarity, Signal } from './signal';
import { REACH } from './weights';

const SHORT_COMMIT = 7;
/** Two files that changed together once may have done so by chance. */
const TIMES_TOGETHER = 2;

export class HistorySignals {
  private readonly pathsByHash: Map<number, string>;

  constructor(
    private readonly history: IndexFile | undefined,
    paths: readonly string[],
  ) {
    this.pathsByHash = new Map(history ? paths.map((path) => [hashTerm(path), path]) : []);
  }

  commitsLike({ terms }: Request): Signal {
    const signal = new Signal();
    if (!this.history) return signal;
    const { lengths, keys } = this.history.head;
    const meanLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
    const scores = new Map<number, number>();
    for (const [term, weight] of terms) {
      const holders = this.history.holders(term);
      const worth = weight * rarity(holders.size, lengths.length);
      holders.forEach(({ count }, n) => add(scores, n, worth * bm25(count, lengths[n]! / meanLength)));
    }
    for (const [n, score] of best(scores, REACH.commits)) {
      const files = this.filesOf(n);
      // Squared, so that one close match outweighs several loose ones.
      for (const path of files) signal.add(path, score ** 2 / Math.sqrt(files.length), keys[n]!.slice(0, SHORT_COMMIT));
    }
    signal.scores.forEach((score, path) => signal.scores.set(path, Math.sqrt(score)));
    return signal.scaled();
  }

  activity(): Signal {
    const signal = new Signal();
    for (const [hash, amount] of this.history?.detail<Activity>(this.history.head.keys.length - 1) ?? []) {
      const path = this.pathsByHash.get(hash);
      if (path) signal.scores.set(path, Math.log1p(amount));
    }
    return signal.scaled();
  }

  changingWith(seeds: readonly [string, number][]): Signal {
    const signal = new Signal();
    for (const [seed, score] of seeds) {
      const commits = [...(this.history?.holders(fileTerm(seed)).keys() ?? [])].slice(0, REACH.commitsTogether);
      const times = new Map<string, number>();
      for (const n of commits) for (const path of this.filesOf(n)) if (path !== seed) add(times, path, 1);
      for (const [path, count] of times)
        if (count >= TIMES_TOGETHER) signal.add(path, (score * count) / commits.length, seed);
    }
    return signal.scaled(seeds[0]?.[1]);
  }

  private filesOf(n: number): string[] {
    return this.history?.detail<number[]>(n).flatMap((hash) => this.pathsByHash.get(hash) ?? []) ?? [];
  }
}
