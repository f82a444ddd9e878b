/** Full-text search over items: FTS4 finds the candidates, and BM25 ranks the best of them. */
import { isCurrent, searchTextOf } from '../model/describe';
import { type Item, ITEM_KINDS, type ItemKind } from '../model/items';
import { LIMITS } from '../model/limits';
import { termsOf } from '../model/terms';
import type { Sqlite } from './sqlite';

export interface SearchQuery {
  terms: readonly string[];
  kinds: readonly ItemKind[];
  /** Also find what is retired, done or reviewed. A resolved failure is always found: it still offers its fix. */
  all?: boolean;
  /** Let a word that matches nothing match the words that start with it. */
  prefixes?: boolean;
  limit: number;
}

export interface Hit {
  /** The item's row. */
  n: number;
  score: number;
  /** The query's terms that it holds, each with the number of items that hold it. */
  matched: Map<string, number>;
}

export interface Hits {
  hits: Hit[];
  total: number;
  /** How many items were searched. */
  among: number;
}

/** A docid is the row, the kind and whether the item is current, so that candidates are filtered without a join. */
const FACETS = 32;
const BM25 = { k1: 1.2, b: 0.6, typicalLength: 20 };
/** Candidates are first ordered by the rarity of their terms; this many times the limit are then scored in full. */
const RESCORED_PER_HIT = 4;
const MIN_PREFIX = 3;

export function docidOf(n: number, item: Item): number {
  return (
    n * FACETS +
    ITEM_KINDS.indexOf(item.kind) * 2 +
    Number(isCurrent(item) || (item.kind === 'failure' && item.data.state === 'resolved'))
  );
}

export function indexedTermsOf(item: Item): string {
  return termsOf(searchTextOf(item)).join(' ');
}

export function search(sqlite: Sqlite, query: SearchQuery): Hits {
  const wanted = new Set(
    query.kinds.flatMap((kind) => (query.all ? [0, 1] : [1]).map((current) => ITEM_KINDS.indexOf(kind) * 2 + current)),
  );
  const among = sqlite.value<number>('SELECT max(n) FROM items') ?? 0;
  const idf = (holders: number): number => Math.log(1 + (Math.max(among, holders) - holders + 0.5) / (holders + 0.5));
  const holding = (match: string): number[] =>
    sqlite.objects<number>('SELECT docid AS json FROM search WHERE search MATCH ?', match);

  const terms: { term: string; prefix: boolean; holders: number }[] = [];
  const rarity = new Map<number, number>();
  for (const term of query.terms) {
    if (terms.length === LIMITS.queryTerms) break;
    let docids = holding(`"${term}"`);
    const prefix = docids.length === 0 && query.prefixes === true && term.length >= MIN_PREFIX;
    if (prefix) docids = holding(`"${term}*"`);
    if (docids.length === 0) continue;
    terms.push({ term, prefix, holders: docids.length });
    const weight = idf(docids.length);
    for (const docid of docids) if (wanted.has(docid % FACETS)) rarity.set(docid, (rarity.get(docid) ?? 0) + weight);
  }

  const rows = sqlite.rows<[number, string]>(
    'SELECT docid, terms FROM json_each(?) AS best CROSS JOIN search ON docid = best.value',
    JSON.stringify(best(rarity, query.limit * RESCORED_PER_HIT)),
  );
  const hits = rows.map(([docid, text]): Hit => {
    const words = text.split(' ');
    const saturation = BM25.k1 * (1 - BM25.b + (BM25.b * words.length) / BM25.typicalLength);
    const hit: Hit = { n: Math.floor(docid / FACETS), score: 0, matched: new Map() };
    for (const { term, prefix, holders } of terms) {
      const frequency = words.filter((word) => (prefix ? word.startsWith(term) : word === term)).length;
      if (frequency === 0) continue;
      hit.score += (idf(holders) * frequency * (BM25.k1 + 1)) / (frequency + saturation);
      hit.matched.set(term, holders);
    }
    return hit;
  });
  return { hits: hits.sort((a, b) => b.score - a.score || b.n - a.n).slice(0, query.limit), total: rarity.size, among };
}

/** The keys of the `count` highest values; among equals, the newest. */
function best(scores: Map<number, number>, count: number): number[] {
  if (scores.size <= count) return [...scores.keys()];
  const floor = Float64Array.from(scores.values()).sort()[scores.size - count]!;
  const above: number[] = [];
  const level: number[] = [];
  scores.forEach((score, docid) => score >= floor && (score > floor ? above : level).push(docid));
  return [...above, ...level.sort((a, b) => b - a).slice(0, count - above.length)];
}
