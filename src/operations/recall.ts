/** Chooses the lessons and failures that bear on a request, and holds them against today's code. */
import type { Failure } from '../continuity/failures';
import { freshnessOf } from '../continuity/freshness';
import type { Recalled } from '../continuity/lines';
import { clearsFloor, isGeneric, subjectTermsOf } from '../continuity/relevance';
import { nameOfLine } from '../continuity/work-state';
import { type Item, type ItemKind, type Lesson, LESSON_KINDS } from '../model/items';
import { listed } from '../model/text';
import type { Branches } from './branches';
import type { Memory } from './memory';

export interface Focus {
  /** The request and the task that it continues. Empty when there is neither. */
  text: string;
  paths: string[];
  /** Items that the last sessions of this work wrote or met. */
  carried: string[];
  /** Whether the caller named a subject, so that what is merely recent stays out. */
  isSpecific: boolean;
}

export interface Recall<T> {
  chosen: Recalled<T>[];
  /** How many more were relevant. */
  more: number;
}

const SCORE = { pinned: 100, carried: 20, sameFile: 6, recent: 1 };
/** What scores below this share of the best match is noise beside it. */
const SHARE_OF_BEST = 0.45;
const CANDIDATES = 60;
/** So few lessons are all worth a look when nothing in particular is asked. */
const FEW_LESSONS = 6;

export async function recallLessons(
  memory: Memory,
  branches: Branches,
  focus: Focus,
  limit: number,
): Promise<Recall<Lesson>> {
  const { items } = memory.store;
  const filter = { kinds: LESSON_KINDS, states: ['active'] };
  const candidates = relevant(memory, LESSON_KINDS, focus).filter(({ item }) => item.data.state === 'active');
  if (
    !focus.isSpecific &&
    (focus.text === '' || items.list({ ...filter, limit: FEW_LESSONS + 1 }).length <= FEW_LESSONS)
  ) {
    const recent = LESSON_KINDS.flatMap((kind) => items.list({ ...filter, kinds: [kind], limit: FEW_LESSONS }));
    const unseen = recent.filter(({ id }) => !candidates.some(({ item }) => item.id === id));
    candidates.push(
      ...unseen.map((item) => ({ item, reason: 'recent, and nothing in particular was asked', score: SCORE.recent })),
    );
  }
  const chosen = await Promise.all(candidates.slice(0, limit).map((lesson) => checkLesson(memory, branches, lesson)));
  const all = focus.text === '' ? items.count(filter) : candidates.length;
  return { chosen, more: all - chosen.length };
}

/** Holds a lesson against today's branch and files. */
export async function checkLesson(
  memory: Memory,
  branches: Branches,
  recalled: Recalled<Lesson>,
): Promise<Recalled<Lesson>> {
  const { where, created, data } = recalled.item;
  const tree = await memory.tree();
  const isUnmerged = (await branches.standingOf(where, created, data.edits)) === 'elsewhere';
  const freshness = tree.digest === undefined || isUnmerged ? undefined : freshnessOf(data.anchors, tree.files);
  return { ...recalled, freshness, marks: isUnmerged ? [`unmerged, from ${nameOfLine(where)}`] : [] };
}

/** `includesOpen` adds this branch's open failures, whatever they are about. */
export async function recallFailures(
  memory: Memory,
  branches: Branches,
  focus: Focus,
  includesOpen: boolean,
  limit: number,
): Promise<Recall<Failure>> {
  const open = includesOpen
    ? memory.store.items.list({ kinds: ['failure'], states: ['active'], limit: CANDIDATES })
    : [];
  const related = relevant(memory, ['failure'], focus);
  const candidates = [
    ...related.filter(({ item }) => item.data.state === 'active'),
    ...open
      .filter(({ id }) => !related.some(({ item }) => item.id === id))
      .map((item) => ({ item, reason: 'open on this branch' })),
    ...related.filter(({ item }) => item.data.state === 'resolved'),
  ];
  const chosen: Recalled<Failure>[] = [];
  for (const recalled of candidates) {
    const { data, where, updated } = recalled.item;
    const place = data.lastPlace ?? where;
    if (data.state === 'active') {
      if (await branches.isHere(place, updated)) chosen.push(recalled);
    } else if (chosen.length < limit) {
      const isUnmerged = (await branches.standingOf(place, updated, data.fix?.edits ?? {})) === 'elsewhere';
      chosen.push({ ...recalled, marks: isUnmerged ? [`unmerged, from ${nameOfLine(place)}`] : [] });
    }
  }
  return { chosen: chosen.slice(0, limit), more: Math.max(0, chosen.length - limit) };
}

/** Pinned items, those of this work, and those that match it by words or files; best first. */
function relevant<K extends ItemKind>(
  { store: { items } }: Memory,
  kinds: readonly K[],
  focus: Focus,
): Recalled<Item<K>>[] {
  const found = new Map<string, Recalled<Item<K>> & { score: number }>();
  const add = (item: Item<K>, score: number, reason: string): void => {
    const earlier = found.get(item.id);
    found.set(item.id, {
      item,
      score: score + (earlier?.score ?? 0),
      reason: earlier ? `${earlier.reason}; ${reason}` : reason,
    });
  };
  for (const item of items.list({ kinds, pinned: true, limit: CANDIDATES })) add(item, SCORE.pinned, 'pinned');
  for (const item of focus.carried.flatMap((id) => items.get(id, ...kinds) ?? [])) {
    add(item, SCORE.carried, 'from the last session of this work');
  }

  const subject = subjectTermsOf(focus.text);
  const { found: hits, among } = items.search({ terms: subject, kinds, limit: CANDIDATES });
  const matches = hits.filter((hit) => clearsFloor(hit.matched, subject, among));
  for (const { item, score, matched } of matches.filter((hit) => hit.score >= SHARE_OF_BEST * matches[0]!.score)) {
    add(
      item,
      score,
      `matches ${listed(
        [...matched.keys()].filter((term) => !isGeneric(term)),
        4,
      )}`,
    );
  }
  for (const item of items.list({ kinds, paths: focus.paths, limit: CANDIDATES }))
    add(item, SCORE.sameFile, 'about a file of this work');
  return [...found.values()].sort((a, b) => b.score - a.score || b.item.updated - a.item.updated);
}
