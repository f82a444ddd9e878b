/** Draws the consequences of runs: failures seen and resolved, and gaps closed. */
import { type Failure, failureIdOf, isCoveredBy, resolution, sighting, sightingIdOf } from '../../continuity/failures';
import { isSameLine } from '../../continuity/work-state';
import type { Event } from '../../model/events';
import { fold } from '../../model/fold';
import type { NewRecord } from '../../model/record';
import { stamp } from '../../model/stamp';
import { isAncestor } from '../../repo/history';
import type { View } from '../view';
import { between } from './between';
import { closeGaps } from './close-gaps';

const RUNS_AT_ONCE = 2_000;

export async function settleRuns(view: View, conclude: (records: NewRecord[]) => Promise<void>): Promise<void> {
  const { store } = view;
  store.events.unsettleAfterLateRuns();
  for (let runs; (runs = store.events.unsettled('run', RUNS_AT_ONCE)).length > 0;) {
    await conclude([...(await new Settlement(view).of(runs)), ...closeGaps(store, runs)]);
    store.events.markSettled(runs.map((run) => run.id));
    store.addWork(runs.length);
  }
}

/** Follows the failures through a series of runs, ahead of the database. */
class Settlement {
  private readonly records: NewRecord[] = [];
  private readonly failures = new Map<string, Failure>();
  private hasOpenFailures = false;

  constructor(private readonly view: View) {}

  async of(runs: readonly Event<'run'>[]): Promise<NewRecord[]> {
    for (const run of runs) {
      if (run.body.failure) await this.seeFailure(run, run.body.failure);
      else if (run.body.outcome === 'pass') await this.seePass(run);
    }
    return this.records;
  }

  private async seeFailure(run: Event<'run'>, reading: NonNullable<Event<'run'>['body']['failure']>): Promise<void> {
    const { items } = this.view.store;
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
        isRetry ? await between(this.view, known.data.lastRun, run) : undefined,
        this.view.now,
      ),
    );
  }

  private async seePass(run: Event<'run'>): Promise<void> {
    const { items, events } = this.view.store;
    if (!this.hasOpenFailures) {
      for (const failure of items.list({ kinds: ['failure'], states: ['active'] })) {
        if (!this.failures.has(failure.id)) this.failures.set(failure.id, failure);
      }
      this.hasOpenFailures = true;
    }
    for (const failure of this.failures.values()) {
      if (!isCoveredBy(failure, run, this.view.now) || !(await this.followsOn(failure, run))) continue;
      const stretch = await between(this.view, failure.data.lastRun, run, failure.data.firstRun);
      const changed = events.treeAt(run)?.changed ?? {};
      const edits = Object.fromEntries(Object.entries(changed).filter(([path]) => stretch.files.includes(path)));
      this.apply(failure, resolution(failure, run, stretch, edits));
    }
  }

  /** A pass on a branch that never had the fault says nothing about it. */
  private async followsOn(failure: Failure, pass: Event<'run'>): Promise<boolean> {
    const { store, checkout } = this.view;
    const failedAt = failure.data.lastPlace ?? failure.where;
    if (isSameLine(failedAt, pass.where)) return true;
    const wasCommitted = Object.keys(store.events.detail(failure.data.lastRun).changed ?? {}).length === 0;
    if (!pass.where.commit || (!wasCommitted && failedAt.checkout !== pass.where.checkout)) return false;
    return isAncestor(checkout, failedAt.commit, pass.where.commit);
  }

  private apply(known: Failure | undefined, record: NewRecord): void {
    const stamped = stamp(record, { agent: 'ctx' }, this.view.place);
    const earlier = known
      ? [{ ...stamped, id: known.id, of: undefined, after: undefined, body: known.data, add: undefined }]
      : [];
    const failure = fold([...earlier, stamped]) as Failure | undefined;
    if (failure) this.failures.set(failure.id, { ...failure, heads: [stamped.id] });
    this.records.push(record);
  }
}
