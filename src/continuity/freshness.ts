export type FreshnessState = 'fresh' | 'moved' | 'changed' | 'gone';

export interface Freshness {
  state: FreshnessState;
  /** What to tell the reader. Empty when it is fresh. */
  mark: string;
  /** The memory's files as they are named today. */
  paths: string[];
}

export const FRESH: Freshness = { state: 'fresh', mark: '', paths: [] };

/** Holds a memory's anchors, path to blob id, against today's files. */
export function freshnessOf(anchors: Record<string, string>, files: ReadonlyMap<string, string>): Freshness {
  const anchored = Object.entries(anchors).filter(([, blob]) => blob !== '');
  const gone = anchored.filter(([path]) => !files.has(path)).map(([path]) => path);
  const changed = anchored.filter(([path, blob]) => files.has(path) && files.get(path) !== blob).map(([path]) => path);
  const paths = Object.keys(anchors).filter((path) => !gone.includes(path));
  if (gone.length > 0) return { state: paths.length > 0 ? 'changed' : 'gone', mark: `${gone[0]} is gone`, paths };
  if (changed.length > 0) return { state: 'changed', mark: `${changed[0]} changed since`, paths };
  return { ...FRESH, paths };
}
