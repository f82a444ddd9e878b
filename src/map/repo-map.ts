/** The index as one checkout sees it: its own files, each with the entry that stands for it. */
import { decodeDetail, type FileDetail, keyOf, type StoredDetail } from './file-entry';
import type { IndexFile } from './index-file';
import type { Occurrences } from './index-format';

const NOTHING: FileDetail = { symbols: [], imports: [] };

export class RepoMap {
  readonly paths: string[];
  /** Files whose present content is not indexed. An earlier content stands in where there is one. */
  readonly behind: string[] = [];
  private readonly entryByPath = new Map<string, number>();
  private readonly pathsByEntry = new Map<number, string[]>();
  private readonly details = new Map<string, FileDetail>();

  constructor(
    readonly files: ReadonlyMap<string, string>,
    readonly index: IndexFile | undefined,
    readonly history: IndexFile | undefined,
  ) {
    this.paths = [...files.keys()];
    const byKey = new Map(index?.head.keys.map((key, n) => [key, n]));
    for (const [path, blob] of files) {
      const current = byKey.get(keyOf(path, blob));
      if (current === undefined) this.behind.push(path);
      else this.link(path, current);
    }
    if (this.behind.length === 0) return;
    const byLabel = new Map(index?.head.labels.map((label, n) => [label, n]));
    for (const path of this.behind) if (byLabel.has(path)) this.link(path, byLabel.get(path)!);
  }

  /** The files that hold a term. */
  holders(term: string): Map<string, Occurrences> {
    const found = new Map<string, Occurrences>();
    this.index
      ?.holders(term)
      .forEach((where, n) => this.pathsByEntry.get(n)?.forEach((path) => found.set(path, where)));
    return found;
  }

  lengthOf(path: string): number {
    return this.index?.head.lengths[this.entryByPath.get(path) ?? -1] ?? 0;
  }

  whySkipped(path: string): string | undefined {
    return this.index?.head.skipped[this.entryByPath.get(path) ?? -1];
  }

  detailOf(path: string): FileDetail {
    const n = this.entryByPath.get(path);
    if (n === undefined || !this.index) return NOTHING;
    if (!this.details.has(path)) this.details.set(path, decodeDetail(this.index.detail<StoredDetail>(n)));
    return this.details.get(path)!;
  }

  close(): void {
    this.index?.close();
    this.history?.close();
  }

  private link(path: string, n: number): void {
    this.entryByPath.set(path, n);
    const paths = this.pathsByEntry.get(n);
    if (paths) paths.push(path);
    else this.pathsByEntry.set(n, [path]);
  }
}
