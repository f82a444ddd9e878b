/**
 * Draws the consequences of runs: failures seen and resolved. Watchers only append runs, so any reader does this.
 * Its records have derived ids, which makes it safe to repeat and to do in several processes at once.
 */
import { type Failure, failureIdOf, isCoveredBy, resolution, sighting, sightingIdOf } from '../../continuity/failures';
import { isSameLine } from '../../continuity/work-state';
import type { Event } from '../../model/events';
import { fold } from '../../model/fold';
import type { Draft } from '../../model/record';
import { stamp } from '../../model/stamp';
import { isAncestor } from '../../repo/history';
import type { Memory } from '../opened-memory';
import { between } from './between';
import { closeGaps } from './close-gaps';

const RUNS_AT_ONCE = 2_000;

export async function settleRuns(memory: Memory): Promise<void> {
  const { store, workspace } = memory;
  for (let runs; (runs = store.events.unsettledRuns(RUNS_AT_ONCE)).length > 0;) {
    const drafts = [...(await new Settlement(memory).of(runs)), ...closeGaps(memory, runs)];
    await workspace.write(drafts, { agent: 'ctx' });
    store.events.markSettled(runs.map((run) => run.id));
    store.addWork(runs.length);
    if (drafts.length > 0) await workspace.store();
  }
}

/** Follows the failures through a series of runs, ahead of the database. */
class Settlement {
  private readonly drafts: Draft[] = [];
  private readonly failures = new Map<string, Failure>();
  private hasOpenFailures = false;

  constructor(private readonly memory: Memory) {}

  async of(runs: readonly Event<'run'>[]): Promise<Draft[]> {
    for (const run of runs) {
      if (run.body.failure) await this.seeFailure(run, run.body.failure);
      else if (run.body.outcome === 'pass') await this.seePass(run);
    }
    return this.drafts;
  }

  private async seeFailure(run: Event<'run'>, reading: NonNullable<Event<'run'>['body']['failure']>): Promise<void> {
    const { items } = this.memory.store;
    if (items.isKnown(sightingIdOf(run))) return;
    const id = failureIdOf(reading.fingerprint, (candidate) => items.isForgotten(candidate));
    const known = this.failures.get(id) ?? items.get(id, 'failure');
    const isRetry = known?.data.state === 'active' && isSameLine(known.data.lastPlace ?? known.where, run.where);
    this.apply(
      known,
      sighting(
        id,
        known,
        run,
        reading,
        isRetry ? await between(this.memory, known.data.lastRun, run) : undefined,
        this.memory.now,
      ),
    );
  }

  private async seePass(run: Event<'run'>): Promise<void> {
    const { items, events } = this.memory.store;
    if (!this.hasOpenFailures) {
      for (const failure of items.list({ kinds: ['failure'], states: ['active'] })) {
        if (!this.failures.has(failure.id)) this.failures.set(failure.id, failure);
      }
      this.hasOpenFailures = true;
    }
    for (const failure of this.failures.values()) {
      if (!isCoveredBy(failure, run, this.memory.now) || !(await this.followsOn(failure, run))) continue;
      const stretch = await between(this.memory, failure.data.lastRun, run, failure.data.firstRun);
      const changed = events.treeAt(run)?.changed ?? {};
      const edits = Object.fromEntries(Object.entries(changed).filter(([path]) => stretch.files.includes(path)));
      this.apply(failure, resolution(failure, run, stretch, edits));
    }
  }

  /** A pass on a branch that never had the fault says nothing about it. */
  private async followsOn(failure: Failure, pass: Event<'run'>): Promise<boolean> {
    const { store, workspace } = this.memory;
    const failedAt = failure.data.lastPlace ?? failure.where;
    if (isSameLine(failedAt, pass.where)) return true;
    const wasCommitted = Object.keys(store.events.detail(failure.data.lastRun).changed ?? {}).length === 0;
    if (!pass.where.commit || (!wasCommitted && failedAt.checkout !== pass.where.checkout)) return false;
    return isAncestor(workspace.checkout, failedAt.commit, pass.where.commit);
  }

  private apply(known: Failure | undefined, draft: Draft): void {
    const record = stamp(draft, { agent: 'ctx' }, this.memory.place);
    const earlier = known
      ? [{ ...record, id: known.id, of: undefined, after: undefined, body: known.data, add: undefined }]
      : [];
    const failure = fold([...earlier, record]) as Failure | undefined;
    if (failure) this.failures.set(failure.id, { ...failure, heads: [record.id] });
    this.drafts.push(draft);
  }
}
