/** Which remembered work belongs on the branch that is checked out. */
import { isSameLine, isTrunk, type OpenTask, workStateOf } from '../../continuity/work-state';
import type { Item } from '../../model/items';
import { ELSEWHERE } from '../../model/origin';
import type { Place } from '../../model/record';
import { formerNames } from '../../repo/history';
import type { ItemQueries } from '../../store/item-queries';
import type { Reads } from '../view';
import { hasLanded } from './landing';

export type Whereabouts = 'here' | 'landed' | 'elsewhere';

/** Each costs a few calls of Git, so only the newest tasks of other branches are looked for here. */
const TASKS_OF_OTHER_BRANCHES = 4;
const TASKS_HERE = 50;

export class Branches {
  private renames: Promise<Map<string, number>> | undefined;
  private readonly landings = new Map<string, Promise<boolean>>();

  constructor(private readonly view: Reads<'checkout' | 'store' | 'place' | 'contents'>) {}

  /** Whether something written there and then was written on this branch, under its present name or a former one. */
  async isHere(where: Place, time: number): Promise<boolean> {
    if (isSameLine(where, this.view.place)) return true;
    // What was written before the folder had Git has no branch or commit, and belongs to all of it.
    if (where.branch === undefined)
      return where.commit === undefined || (where.checkout === ELSEWHERE && where.commit === this.view.place.commit);
    return time < ((await this.formerNames()).get(where.branch) ?? 0);
  }

  /** `edits` is the uncommitted work that went with it; its branch's commits count too. */
  async whereaboutsOf(where: Place, time: number, edits: Record<string, string>): Promise<Whereabouts> {
    if (await this.isHere(where, time)) return 'here';
    const { place } = this.view;
    if (!place.commit) return where.commit === undefined && Object.keys(edits).length === 0 ? 'landed' : 'elsewhere';
    const key = JSON.stringify([where, edits]);
    if (!this.landings.has(key)) this.landings.set(key, hasLanded(this.view, where, edits, place.commit));
    return (await this.landings.get(key)) ? 'landed' : 'elsewhere';
  }

  /** The tasks that load here, newest first, and the newest of those that do not. `subject` finds older ones too. */
  async openTasks(subject: readonly string[] = []): Promise<{ here: OpenTask[]; elsewhere: Item<'task'>[] }> {
    const { store, place } = this.view;
    const filter = { kinds: ['task'], states: ['active'] } as const;
    const newest = store.items.list({ ...filter, sharedOn: place.branch ?? '', limit: TASKS_HERE });
    const hasOthers = newest.length === TASKS_HERE || newest.some((task) => !isSameLine(task.where, place));
    const branches = [place.branch ?? '', '', ...(hasOthers ? (await this.formerNames()).keys() : [])];
    const alike = hasOthers
      ? store.items
          .search({ terms: subject, kinds: ['task'], limit: TASKS_OF_OTHER_BRANCHES })
          .found.map(({ item }) => item)
      : [];
    const distinct = (tasks: Item<'task'>[]): Item<'task'>[] => [
      ...new Map(tasks.map((task) => [task.id, task])).values(),
    ];
    const own: OpenTask[] = [];
    for (const task of hasOthers
      ? distinct([...store.items.list({ ...filter, branches, limit: TASKS_HERE }), ...alike])
      : newest) {
      if (await this.isHere(task.where, task.updated)) own.push(this.open(task));
    }
    const others = distinct([...alike, ...newest])
      .filter(({ id }) => !own.some(({ task }) => task.id === id))
      .slice(0, TASKS_OF_OTHER_BRANCHES);
    const standings = await Promise.all(
      // A task that has no work yet has nothing that could have landed.
      others.map(({ where, updated, data: { edits } }) =>
        Object.keys(edits).length > 0 ? this.whereaboutsOf(where, updated, edits) : 'elsewhere',
      ),
    );
    const landed = others
      .filter((_, index) => standings[index] === 'landed')
      .map((task) => ({ ...this.open(task), landedFrom: task.where.branch ?? 'a detached checkout' }));
    // Work that was merged with nothing next and nothing wanting is over. A branch off the main line is no merge.
    const isLeft = (open: OpenTask): boolean => {
      if (isTrunk(open.task.where.branch)) return true;
      const { next, gaps, status, unverified } = workStateOf(open);
      return next !== '' || gaps.length + unverified.length > 0 || status === 'blocked' || open.handoff !== undefined;
    };
    return {
      here: [...own, ...landed.filter(isLeft)],
      elsewhere: others.filter((_, index) => standings[index] !== 'landed'),
    };
  }

  open(task: Item<'task'>): OpenTask {
    const pending = this.view.store.items.list({ kinds: ['handoff'], states: ['pending'], task: task.id });
    return {
      task,
      handoff: pending.find((handoff) => !handoff.data.draft && !isOvertaken(this.view.store.items, handoff)),
    };
  }

  private formerNames(): Promise<Map<string, number>> {
    const { checkout, place } = this.view;
    return (this.renames ??= place.branch ? formerNames(checkout, place.branch) : Promise.resolve(new Map()));
  }
}

/** A later session elsewhere cannot end a handoff of this machine without review, but has had the last word. */
export function isOvertaken(items: ItemQueries, { id, data, updated }: Item<'handoff'>): boolean {
  if (data.task === undefined || data.state !== 'pending') return false;
  const [last] = items.list({ kinds: ['summary'], states: ['active'], task: data.task, limit: 1 });
  return last?.origin !== undefined && last.data.handoff !== id && last.created > updated;
}
