import * as z from 'zod/mini';
import { isLesson, type Item, ITEM_KINDS, type ItemKind } from '../model/items';
import { queryTermsOf } from '../model/terms';
import { type Fact, factsOf, factsText, type Row, rowOf, rowText } from './describe';
import { findItem } from './find-item';
import { openMemory } from './open-memory';
import { anyText, choice, name, operation, pageSize, wholeNumber } from './operation';

export interface Listing {
  text: string;
  items: Row[];
  total: number;
}

const FILTER = { kind: z.optional(choice(ITEM_KINDS)), all: z.optional(z.boolean()), limit: pageSize };
/** What a list holds unless a kind is named. Sessions' own records are many, and have lists of their own. */
const LISTED: ItemKind[] = ['decision', 'constraint', 'note', 'failure', 'strategy'];
const DEFAULT_LIMIT = { list: 50, search: 10 };

export const listMemories = operation(
  { ...FILTER, offset: z.optional(wholeNumber(0, Number.MAX_SAFE_INTEGER)) },
  async (workspace, { kind, all, limit = DEFAULT_LIMIT.list, offset }): Promise<Listing> => {
    const { items } = (await openMemory(workspace)).store;
    // A resolved failure is not retired: it still offers its fix.
    const current = kind === 'task' ? ['active'] : ['active', 'pending', 'resolved'];
    const filter = { kinds: kind ? [kind] : LISTED, states: all ? undefined : current };
    return listingOf(items.list({ ...filter, limit, offset }), items.count(filter), 'Nothing is remembered yet.');
  },
);

export const searchMemories = operation(
  { query: anyText, ...FILTER },
  async (workspace, { query, kind, all, limit = DEFAULT_LIMIT.search }): Promise<Listing> => {
    const { items } = (await openMemory(workspace)).store;
    const { found, total } = items.search({
      terms: queryTermsOf(query),
      kinds: kind ? [kind] : ITEM_KINDS,
      all,
      prefixes: true,
      limit,
    });
    return listingOf(
      found.map(({ item }) => item),
      total,
      'Nothing matches.',
    );
  },
);

export const showMemory = operation({ id: name }, async (workspace, { id }) => {
  const memory = await openMemory(workspace);
  const item = await findItem(memory, id);
  const output = item.kind === 'failure' ? memory.store.events.detail(item.data.lastRun).output : undefined;
  const facts: Fact[] = [...factsOf(item), ...(output ? [['Output', [output]] satisfies Fact] : [])];
  const text = `${item.kind} ${item.id} (${item.data.state}${isLesson(item) && item.data.pinned ? ', pinned' : ''})\n${factsText(facts)}`;
  return { ...rowOf(item), headline: rowOf(item).text, text, facts, item };
});

export function listingOf(items: readonly Item[], total: number, whenEmpty: string): Listing {
  const rows = items.map(rowOf);
  const more = total > rows.length ? [`(${total - rows.length} more; raise the limit to see them)`] : [];
  return { text: rows.length > 0 ? [...rows.map(rowText), ...more].join('\n') : whenEmpty, items: rows, total };
}
