import * as z from 'zod/mini';
import { type Fact, factsOf, factsText, type Row, rowOf, rowText } from '../../continuity/facts';
import { sharedTerms } from '../../continuity/relevance';
import { choice } from '../../model/choice';
import { isLesson, searchTextOf } from '../../model/describe';
import { type Item, ITEM_KINDS, type ItemKind, type Story } from '../../model/items';
import { queryTermsOf } from '../../model/terms';
import { unique } from '../../model/text';
import { catchUp } from '../../workspace/catch-up/catch-up';
import { findItem } from '../../workspace/items/find-item';
import { normalTag } from '../../workspace/items/lessons';
import type { View } from '../../workspace/view';
import { liveAccounts, withStory } from '../../workspace/work/drafts';
import { anyText, name, operation, pageSize, wholeNumber } from '../operation';

export interface Listing {
  text: string;
  items: Row[];
  total: number;
}

const FILTER = {
  kind: z.optional(choice(ITEM_KINDS)),
  tag: z.optional(name),
  all: z.optional(z.boolean()),
  limit: pageSize,
};
/** What a list holds unless a kind is named. Sessions' own records are many, and have lists of their own. */
const LISTED: ItemKind[] = ['decision', 'constraint', 'note', 'failure', 'strategy'];
const DEFAULT_LIMIT = { list: 50, search: 10 };

export const listMemories = operation(
  { ...FILTER, offset: z.optional(wholeNumber(0, Number.MAX_SAFE_INTEGER)) },
  async (call, { kind, tag, all, limit = DEFAULT_LIMIT.list, offset }): Promise<Listing> => {
    const { items } = (await catchUp(call)).store;
    // A resolved failure is not retired: it still offers its fix.
    const current = kind === 'task' ? ['active'] : ['active', 'pending', 'resolved'];
    const filter = { kinds: kind ? [kind] : LISTED, states: all ? undefined : current, tag: tag && normalTag(tag) };
    return listingOf(items.list({ ...filter, limit, offset }), items.count(filter), 'Nothing is remembered yet.');
  },
);

export const searchMemories = operation(
  { query: anyText, ...FILTER },
  async (call, { query, kind, tag, all, limit = DEFAULT_LIMIT.search }): Promise<Listing> => {
    const view = await catchUp(call);
    const { items } = view.store;
    const wanted = { terms: queryTermsOf(query), kinds: kind ? [kind] : ITEM_KINDS, all, prefixes: true };
    if (tag === undefined) {
      const { found, total } = items.search({ ...wanted, limit });
      // A chat that is still open has not had its story stored yet.
      const live = wanted.kinds.includes('story') ? await storiesSoFar(view, wanted.terms) : [];
      const stored = found.map(({ item }) => item).filter(({ id }) => !live.some((story) => story.id === id));
      return listingOf(
        [...live, ...stored].slice(0, limit),
        total + live.length - (found.length - stored.length),
        'Nothing matches.',
      );
    }
    const tagged = new Set(items.list({ kinds: wanted.kinds, tag: normalTag(tag) }).map(({ id }) => id));
    // A tag's own terms lift its items among the candidates, and then count for nothing.
    const { found } = items.search({
      ...wanted,
      terms: unique([...wanted.terms, ...queryTermsOf(tag)]),
      limit: tagged.size + limit,
    });
    const matching = found.filter(
      ({ item, matched }) => tagged.has(item.id) && wanted.terms.some((term) => matched.has(term)),
    );
    return listingOf(
      matching.slice(0, limit).map(({ item }) => item),
      matching.length,
      'Nothing matches.',
    );
  },
);

export const showMemory = operation({ id: name }, async (call, { id }) => {
  const view = await catchUp(call);
  const found = await findItem(view, id);
  const item = found.kind === 'handoff' ? withStory(view.store, found) : found;
  const output = item.kind === 'failure' ? view.store.events.detail(item.data.lastRun).output : undefined;
  const facts: Fact[] = [...factsOf(item), ...(output ? [['Output', [output]] satisfies Fact] : [])];
  const text = `${item.kind} ${item.id} (${item.data.state}${isLesson(item) && item.data.pinned ? ', pinned' : ''})\n${factsText(facts)}`;
  return { ...rowOf(item), headline: rowOf(item).text, text, facts, item };
});

function listingOf(items: readonly Item[], total: number, whenEmpty: string): Listing {
  const rows = items.map(rowOf);
  const more = total > rows.length ? [`(${total - rows.length} more; raise the limit to see them)`] : [];
  return { text: rows.length > 0 ? [...rows.map(rowText), ...more].join('\n') : whenEmpty, items: rows, total };
}

async function storiesSoFar(view: View, terms: readonly string[]): Promise<Story[]> {
  const hasSpoken = view.store.sessions
    .open(view.place.checkout, view.now)
    .some(({ events }) => events.some(({ kind }) => kind === 'said'));
  return (hasSpoken ? await liveAccounts(view) : [])
    .map(({ story }) => story)
    .filter((story) => story.data.said.length > 0 && sharedTerms(terms, searchTextOf(story)).length > terms.length / 2);
}
