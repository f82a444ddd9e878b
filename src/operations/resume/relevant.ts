/** Scores memories against what a session is about. What does not clear the floor is not returned at all. */
import type { Recalled } from '../../continuity/lines';
import { clearsFloor, subjectTermsOf } from '../../continuity/relevance';
import { isSameLine } from '../../continuity/work-state';
import { movedKeysOf, pathsOf } from '../../model/describe';
import { areaOf } from '../../model/file-roles';
import type { Item, ItemKind, Lesson } from '../../model/items';
import { isLesson, isLessonKind, LESSON_KINDS } from '../../model/kinds';
import { DAY } from '../../model/limits';
import { listed, unique } from '../../model/text';
import { withFolders } from '../../store/anchored';
import type { Memory } from '../opened-memory';

export interface Focus {
  /** The request, and the title, next action and hypothesis of its task. Each is held against the floor alone. */
  texts: string[];
  paths: string[];
  /** Items that the last sessions of this work wrote or met. */
  carried: string[];
  /** Whether the caller named a subject, so that what is merely recent stays out. */
  isSpecific: boolean;
}

export const CANDIDATES = 60;
/** Added to a match's BM25 score, which is about 3 to 8 for each rare word. */
const SCORE = { pinned: 100, carried: 20, sameFile: 6 };
/**
 * Multiplies the score. Breaking a constraint costs more than missing a note, and what ctx saw beats what it was told.
 * Recency only breaks near ties, so that an old memory that fits beats a new one that does not.
 */
const WEIGHT = { constraint: 1.5, observed: 1.2, sameArea: 1.25, sameBranch: 1.05, newest: 1.15, halfLife: 60 * DAY };
/** What scores below this share of the best match is noise beside it. */
const SHARE_OF_BEST = 0.4;

/** Best first. `leastTerms` is how many of a text's terms a match must hold. */
export async function relevant<K extends ItemKind>(
  memory: Memory,
  kinds: readonly K[],
  focus: Focus,
  leastTerms = 1,
): Promise<Recalled<Item<K>>[]> {
  const { items } = memory.store;
  const areas = new Set(focus.paths.map(areaOf));
  const weightOf = (item: Item): number =>
    (item.kind === 'constraint'
      ? WEIGHT.constraint
      : item.kind === 'failure' || (item.kind === 'summary' && item.data.verification === 'verified')
        ? WEIGHT.observed
        : 1) *
    (pathsOf(item).some((file) => areas.has(areaOf(file))) ? WEIGHT.sameArea : 1) *
    (isSameLine(item.where, memory.place) ? WEIGHT.sameBranch : 1) *
    WEIGHT.newest ** (0.5 ** (Math.max(0, memory.now - item.updated) / WEIGHT.halfLife));

  const found = new Map<string, Recalled<Item<K>> & { score: number }>();
  const add = (item: Item<K>, score: number, reason: string): void => {
    const earlier = found.get(item.id);
    found.set(item.id, {
      item,
      score: score * weightOf(item as Item) + (earlier?.score ?? 0),
      reason: earlier ? `${earlier.reason}; ${reason}` : reason,
    });
  };
  for (const item of items.list({ kinds, pinned: true, limit: CANDIDATES })) add(item, SCORE.pinned, 'pinned');
  for (const item of unique(focus.carried).flatMap((id) => items.get(id, ...kinds) ?? []))
    add(item, SCORE.carried, 'from the last session of this work');

  const subjects = focus.texts.map(subjectTermsOf);
  const { found: hits, among } = items.search({ terms: unique(subjects.flat()), kinds, limit: CANDIDATES });
  const matches = hits.filter(({ matched }) =>
    subjects.some((subject) => {
      const own = new Map([...matched].filter(([term]) => subject.includes(term)));
      return own.size >= leastTerms && clearsFloor(own, subject, among);
    }),
  );
  const best = Math.max(...matches.map(({ score }) => score));
  for (const { item, score, matched } of matches) {
    const lift = item.kind === 'constraint' ? WEIGHT.constraint : 1;
    if (score * lift >= SHARE_OF_BEST * best) add(item, score, `matches ${listed([...matched.keys()], 4)}`);
  }

  const wantsLessons = kinds.some(isLessonKind);
  const anchored = wantsLessons
    ? ((await lessonsAbout(memory, focus.paths)) as Item<K>[])
    : items.list({ kinds, paths: focus.paths, limit: CANDIDATES });
  // Every file that is worked on has had failures. One that is over needs a reason of its own to be brought up.
  for (const item of anchored.filter((one) => found.has(one.id) || one.data.state === 'active'))
    add(item, SCORE.sameFile, 'about a file of this work');
  return [...found.values()].sort((a, b) => b.score - a.score || b.item.updated - a.item.updated);
}

/** The active lessons about these files or their folders, also those written before a file moved. */
export async function lessonsAbout(memory: Memory, paths: readonly string[], limit = CANDIDATES): Promise<Lesson[]> {
  if (paths.length === 0) return [];
  const { items } = memory.store;
  const { files } = await memory.tree();
  const filter = { kinds: LESSON_KINDS, states: ['active'], limit };
  const lessons = items.list({ ...filter, paths: unique(paths.flatMap(withFolders)) });
  const strays = items
    .list({ ...filter, paths: paths.flatMap((file) => movedKeysOf(file, files.get(file))) })
    .filter(
      ({ id, data }) => data.files.some((file) => !files.has(file)) && !lessons.some((lesson) => lesson.id === id),
    );
  for (const lesson of strays.filter(isLesson).slice(0, 10)) {
    const freshness = await memory.fates.freshnessOf({ ...lesson.data, commit: lesson.where.commit });
    if (freshness?.paths.some((file) => paths.includes(file))) lessons.push(lesson);
  }
  return lessons;
}
