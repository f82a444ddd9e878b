/** The life of a failure: seen, seen again, resolved by a run that covers it, and perhaps back. */
import { covers, namesMissingTarget } from '../evidence/covers';
import type { Event } from '../model/events';
import { derivedId, keyedId, timeOfId } from '../model/ids';
import { type Changes, type Data, type Item, revise } from '../model/items';
import { LIMITS, MINUTE } from '../model/limits';
import type { NewRecord } from '../model/record';
import type { FailureReading } from '../model/run';
import { listed, oneLine } from '../model/text';

export type Failure = Item<'failure'>;
type Change = Data<'failure'>['attempts'][number];
/** What lay between two runs. Undefined where a run did not see the working tree. */
export type Between = Change & {
  isKnown: boolean;
  /** Set when the files only went back to how they were before the failing change: that change. */
  undone?: Change;
};

const ATTEMPTS_KEPT = 5;

export function failureIdOf(fingerprint: string, isForgotten: (id: string) => boolean): string {
  return keyedId(`failure ${fingerprint}`, isForgotten);
}

export function sightingIdOf(run: Event<'run'>): string {
  return derivedId(run.id, 'failure');
}

/** `since` is what changed after the failure was last seen. */
export function sighting(
  id: string,
  known: Failure | undefined,
  run: Event<'run'>,
  reading: FailureReading,
  since: Between | undefined,
  now: number,
): NewRecord {
  const base = { id: sightingIdOf(run), kind: 'failure', of: id, after: known?.heads, by: run.by, where: run.where };
  // Only this machine's runs can be put in order, and only its attempts are copied into its records.
  const own = known?.origin || known?.amendedBy ? undefined : known;
  if (own && ![own.data.lastRun, own.data.passedRun].every((id) => follows(run, id, now)))
    return { ...base, body: {}, add: { count: 1 } };

  const { command, folder, steps } = run.body;
  const body: Changes<'failure'> = {
    state: 'active',
    reading: { ...reading },
    command,
    folder,
    steps: steps.map((step) => ({ ...step })),
    lastRun: run.id,
    lastPlace: { ...run.where },
  };
  const isBack = known?.data.state === 'resolved';
  if (known?.data.state !== 'active' || known.origin) body.firstRun = run.id;
  else if (since && (since.files.length > 0 || since.commands.length > 0)) {
    const { files, commands, diff } = since;
    body.attempts = [...(own?.data.attempts ?? []), { files, commands, diff }].slice(-ATTEMPTS_KEPT);
  }
  return { ...base, body, add: isBack ? { count: 1, returns: 1 } : { count: 1 } };
}

export function isCoveredBy({ data }: Failure, pass: Event<'run'>, now: number): boolean {
  return (
    data.state === 'active' &&
    follows(pass, data.lastRun, now) &&
    covers(pass.body.steps, { steps: data.steps, failure: data.reading })
  );
}

export function resolution(
  failure: Failure,
  pass: Event<'run'>,
  between: Between,
  edits: Record<string, string>,
): NewRecord {
  const { files, commands, diff } = between;
  const isUnchanged = between.isKnown && files.length === 0 && commands.length === 0;
  const isOtherCommand = oneLine(pass.body.command) !== oneLine(failure.data.command);
  // A test that fails under one spelling of its command and passes under another is flaky all the same.
  const { steps, reading } = failure.data;
  const isSameCheck =
    reading.kind === 'test' && steps.some((step) => step.check) && !namesMissingTarget({ steps, failure: reading });
  const workedInstead = isOtherCommand && !isSameCheck && files.length === 0 && commands.length === 0;
  const body: Changes<'failure'> = { state: 'resolved', passedRun: pass.id };
  if (between.undone && commands.length === 0) body.undone = between.undone;
  else if (isUnchanged && !workedInstead) body.flaky = true;
  else {
    const passed = pass.body.command;
    const at = new Date(pass.time).toISOString();
    body.fix = { files, commands, diff, passed, at, edits, workedInstead: workedInstead ? passed : undefined };
  }
  return { ...revise(failure, body), id: derivedId(pass.id, failure.id), by: pass.by, where: pass.where };
}

export function placeOfFailure({ data: { reading } }: Failure): string {
  return reading.file === null ? '' : reading.file + (reading.line === null ? '' : `:${reading.line}`);
}

export function describeChange(change: { files: string[]; commands: string[] }): string {
  return [
    change.files.length > 0 ? `editing ${listed(change.files, 3)}` : '',
    change.commands.length > 0
      ? `running ${listed(
          change.commands.map((command) => oneLine(command, 80)),
          2,
          '; ',
        )}`
      : '',
  ]
    .filter(Boolean)
    .join(' and ');
}

/** What ended the failure last time, as a sentence without its full stop. Empty when nothing is known. */
export function describeFix({ data: { fix, flaky, state, attempts, undone } }: Failure): string {
  const before = state === 'active' ? ' before' : '';
  if (fix?.workedInstead) return `Worked instead: ${oneLine(fix.workedInstead, 160)}`;
  if (fix && describeChange(fix)) return `Fixed${before} by ${describeApart(fix, attempts)}`;
  if (undone) return `It came${before} with a change to ${listed(undone.files, 3)}, and went when that was taken back`;
  return flaky ? `Flaky: it passed${before} with nothing changed` : '';
}

export function describeAttempts({ data: { attempts, fix } }: Failure): string {
  const tried = [...new Set(attempts.map((attempt) => describeApart(attempt, fix ? [fix] : [])))].slice(-2);
  return tried.length > 0 ? `Did not help: ${tried.join('; ')}` : '';
}

/** A fix and a dead end in one file are told apart by the first line that each wrote. */
function describeApart(change: Change, others: readonly Change[]): string {
  const said = describeChange(change);
  const written = firstLineWritten(change.diff);
  return written && others.some((other) => describeChange(other) === said) ? `${said} (\`${written}\`)` : said;
}

/** By their ids, except that a run from just now also follows one which a clock that has since been set back dated later. */
function follows(run: Event<'run'>, earlier: string, now: number): boolean {
  return run.id >= earlier || (timeOfId(earlier) > now && Math.abs(now - run.time) < LIMITS.idleMinutes * MINUTE);
}

export function firstLineWritten(diff: string): string {
  return oneLine(/^\+(?!\+\+)\s*(\S.*)/m.exec(diff)?.[1] ?? '', 80);
}
