/** Chooses what a session is told. It is a function of the candidates alone. */
import { searchTextOf } from '../../model/describe';
import type { Contract } from '../../model/events';
import type { Item, Lesson } from '../../model/items';
import { DAY } from '../../model/limits';
import { contractOf } from '../contract';
import type { Failure } from '../failures';
import type { Handoff } from '../handoffs';
import { sharedTerms, subjectTermsOf, termsNeeded } from '../relevance';
import { chooseTask, type OpenTask, type WorkState, workStateOf } from '../work-state';
import type { Candidates, Recalled, WorkCandidates } from './candidates';

export interface Work {
  open?: OpenTask;
  /** What the request is about. Empty when it names no subject. */
  subject: string[];
  /** Newest first. */
  summaries: Item<'summary'>[];
  handoffs: Handoff[];
  /** How many more handoffs there were. */
  more: number;
}

export interface Choice extends Work {
  workState: WorkState | null;
  failures: Recalled<Failure>[];
  lessons: Recalled<Lesson>[];
  /** Open tasks other than the one that is continued. */
  others: { task: Item<'task'>; isHere: boolean }[];
  contract: Contract | null;
}

/** Lines of each kind that are offered for each 500 tokens of budget. */
const OFFERED = { lessons: 8, failures: 3, handoffs: 2, otherTasks: 2 };
/** A finished session is news for this long. */
const FINISHED_IS_NEWS = 7 * DAY;

export function choose(candidates: Candidates): Choice {
  const { here, elsewhere, lessons, failures, taskFiles, grounds, budget } = candidates;
  const work = chooseWork(candidates);
  const best = lessons.found.toSorted((a, b) => (b.score ?? 0) - (a.score ?? 0));
  const others = [
    ...here.filter((other) => other !== work.open).map(({ task }) => ({ task, isHere: true })),
    ...elsewhere.map((task) => ({ task, isHere: false })),
  ];
  const chosen = {
    lessons: best.slice(0, roomFor('lessons', budget)),
    others: others.slice(0, roomFor('otherTasks', budget)),
  };
  const passedOver = best.length - chosen.lessons.length + others.length - chosen.others.length;
  return {
    ...work,
    ...chosen,
    workState: work.open ? { ...workStateOf(work.open), files: taskFiles } : null,
    failures: failures.found,
    contract: contractOf(grounds),
    more: work.more + lessons.more + failures.more + passedOver,
  };
}

/** The work to continue. It comes first, since it says which lessons, failures and files are worth gathering. */
export function chooseWork(candidates: WorkCandidates): Work {
  const { here, named, request, budget, now } = candidates;
  const open = taskOf(candidates);
  const subject = named ? [] : subjectTermsOf(request ?? '');
  const isNews = (last: Item): boolean =>
    subject.length === 0 &&
    now - last.created < FINISHED_IS_NEWS &&
    !candidates.handoffs.some(({ data, updated }) => data.title && !data.task && updated > last.created);
  const summaries = candidates.summaries.filter((last) => open !== undefined || isNews(last));
  const isWanted = (handoff: Handoff): boolean => {
    const { task, to, title, draft } = handoff.data;
    if (summaries.some(({ data }) => data.handoff === handoff.id)) return false;
    if (task === undefined) return to !== undefined || bearsOn(subject, handoff) || (here.length === 0 && !title);
    return task === open?.task.id && (!draft || handoff.updated > (summaries[0]?.created ?? 0));
  };
  const wanted = candidates.handoffs.filter(isWanted);
  const handoffs = wanted.slice(0, roomFor('handoffs', budget));
  return { open, subject, summaries, handoffs, more: wanted.length - handoffs.length };
}

export function taskOf({
  here,
  named,
  request,
}: Pick<WorkCandidates, 'here' | 'named' | 'request'>): OpenTask | undefined {
  return here.find(({ task }) => task.id === named) ?? chooseTask(here, request);
}

export function bearsOn(subject: readonly string[], item: Item): boolean {
  return subject.length === 0 || sharedTerms(subject, searchTextOf(item)).length >= termsNeeded(subject);
}

export function roomFor(kind: keyof typeof OFFERED, budget: number): number {
  return OFFERED[kind] * Math.max(1, Math.round(budget / 500));
}
