import { add } from './file-entry';
import { BM25 } from './weights';

/** One kind of evidence: a score for each file that it speaks for, and what earned it. */
export class Signal {
  readonly scores = new Map<string, number>();
  private readonly notes = new Map<string, [note: string, amount: number][]>();

  add(path: string, amount: number, note: string): void {
    add(this.scores, path, amount);
    const notes = this.notes.get(path);
    if (notes) notes.push([note, amount]);
    else this.notes.set(path, [[note, amount]]);
  }

  /** Brings the best score to 1. One that is under `full` stays short of that: the best of weak evidence is weak. */
  scaled(full = 0): this {
    let best = full;
    for (const score of this.scores.values()) best = Math.max(best, score);
    if (best > 0) this.scores.forEach((score, path) => this.scores.set(path, score / best));
    return this;
  }

  /** Weightiest first. */
  notesOn(path: string): string[] {
    return (this.notes.get(path) ?? []).toSorted((a, b) => b[1] - a[1]).map(([note]) => note);
  }
}

export function rarity(holders: number, among: number): number {
  return Math.log(1 + (Math.max(among, holders) - holders + 0.5) / (holders + 0.5));
}

/** The worth of a term's count in a text whose length is given as a multiple of the mean. */
export function bm25(count: number, length: number): number {
  return (count * (BM25.k1 + 1)) / (count + BM25.k1 * (1 - BM25.b + BM25.b * length));
}

export function best<K>(scores: ReadonlyMap<K, number>, most: number): [K, number][] {
  return [...scores].sort((a, b) => b[1] - a[1]).slice(0, most);
}
