/** Gathers what a contract rests on, from the most direct evidence to the least. */
import type { FileOffer, Grounds, TestOffer } from '../../continuity/contract';
import type { Failure } from '../../continuity/failures';
import { clearsFloor, subjectTermsOf } from '../../continuity/relevance';
import { breadthOf, kindOfTask, reusable, type Strategy } from '../../continuity/strategies';
import type { WorkState } from '../../continuity/work-state';
import { inferTestCommand } from '../../map/test-command';
import { areaOf, isDocument, isSettings, namedFiles } from '../../model/file-roles';
import type { CommandResult } from '../../model/items';
import { counted } from '../../model/text';
import { statOf } from '../../repo/files';
import { resolveStored } from '../../repo/paths';
import { guessFiles } from '../map/advice';
import type { Reads, View } from '../view';

export interface Situation {
  /** The request and the task that it continues. */
  text: string;
  workState: WorkState | null;
  /** Open failures that bear on this work. */
  failures: Failure[];
  /** What unfinished sessions of this work touched. */
  leftFiles: string[];
  /** What the last session of this work ran. */
  lastCommands: CommandResult[];
}

const RUNS_SEARCHED = 100;
const STRATEGIES_SEARCHED = 20;

export async function gatherGrounds(view: View, situation: Situation): Promise<Grounds> {
  const { text, workState, failures, leftFiles } = situation;
  const { files: tracked } = await view.tree();
  const exists = (file: string): boolean => fileExists(view, file) && !view.policy.excludesPath(file);
  const offer = (paths: readonly (string | null)[], reason: string, basis: FileOffer['basis']): FileOffer[] =>
    paths.flatMap((file) => (file !== null && exists(file) ? [{ path: file, reason, basis }] : []));
  const named = namedFiles(text, tracked);

  const files = [
    ...offer(
      named.filter((file) => !isSettings(file)),
      'named in the task',
      'claimed',
    ).map((file) => ({ ...file, isNamed: true })),
    ...failures.flatMap(({ data }) => [
      ...offer([data.reading.file], 'where an open failure shows', 'observed'),
      ...offer(data.fix?.files.slice(0, 2) ?? [], 'fixed this failure before', 'observed'),
    ]),
    ...offer(leftFiles, 'edited by the last session', 'observed'),
    ...offer(workState?.files ?? [], 'a file of this task', 'claimed'),
  ];
  const strategy = findStrategy(view, text, files);
  if (strategy && files.length === 0)
    files.push(...offer(strategy.data.entryFiles, 'where such work started before', 'observed'));
  if (files.length === 0) files.push(...(await guessFiles(view, text)));
  // A request that names a settings file is as often about the code that reads it.
  files.push(...offer(named.filter(isSettings), 'named in the task', 'inferred'));

  const isProse = files.length > 0 && files.every((file) => isDocument(file.path)) && failures.length === 0;
  const inferred = (): TestOffer | undefined => {
    const found = inferTestCommand(view.checkout.root, tracked, files[0]?.path);
    return found && { ...found, source: 'inferred', reason: "inferred from the project's files; never seen to run" };
  };
  const test = isProse
    ? undefined
    : (failingCheck(view, failures) ?? seenToPass(view, situation, strategy) ?? inferred());
  return { next: workState?.next ?? '', failure: failures[0], files, test };
}

export function isUsable(view: Reads<'checkout'>, { data }: Strategy): boolean {
  const targets = data.steps.flatMap((step) => step.targets).filter((target) => !/[*?]/.test(target));
  return data.command !== '' && [data.folder, ...targets].every((file) => fileExists(view, file));
}

function fileExists({ checkout }: Reads<'checkout'>, file: string): boolean {
  return statOf(resolveStored(checkout.root, file) ?? '') !== undefined;
}

/** The strategy of the area that the work is in; with no files known, the one that worked for tasks like this. */
function findStrategy(
  view: Reads<'checkout' | 'store'>,
  text: string,
  files: readonly FileOffer[],
): Strategy | undefined {
  const { items } = view.store;
  const subject = subjectTermsOf(text);
  const { found, among } = items.search({ terms: subject, kinds: ['strategy'], limit: STRATEGIES_SEARCHED });
  const alike = found.filter(({ matched }) => clearsFloor(matched, subject, among)).map(({ item }) => item);
  const paths = files.map((file) => file.path);
  const areas = new Set(paths.map(areaOf));
  const nearby = items.list({
    kinds: ['strategy'],
    states: ['active'],
    paths: [...paths, ...areas],
    limit: STRATEGIES_SEARCHED,
  });
  const worth = (strategy: Strategy): number =>
    4 * Number(strategy.data.entryFiles.some((file) => paths.includes(file))) +
    2 * Number(alike.includes(strategy) || alike.some(({ id }) => id === strategy.id)) +
    Number(strategy.data.taskKind === kindOfTask(text));
  return (paths.length > 0 ? nearby : alike)
    .filter((strategy) => isUsable(view, strategy))
    .sort((a, b) => worth(b) - worth(a))[0];
}

/** The command is that of the run which was seen here, since anyone may have written the failure's record. */
function failingCheck({ store }: Reads<'store'>, failures: readonly Failure[]): TestOffer | undefined {
  for (const { data, origin, amendedBy } of failures) {
    const run = store.events.get(data.lastRun, 'run')?.body;
    if (run?.failure?.fingerprint !== data.reading.fingerprint || !run.steps.some((step) => step.check)) continue;
    // A command that could not even start is no test. What worked in its place is.
    const instead = origin || amendedBy ? undefined : data.fix?.workedInstead;
    const command = reusable(run.failure.kind === 'environment' ? (instead ?? '') : run.command);
    if (command) return { command, folder: run.folder, source: 'failure', reason: 'shows the open failure' };
  }
  return undefined;
}

function seenToPass(
  view: Reads<'store' | 'place'>,
  { lastCommands }: Situation,
  strategy: Strategy | undefined,
): TestOffer | undefined {
  // Without steps it was never seen to run here, and only says where to start.
  if (strategy && !strategy.origin && strategy.data.steps.length > 0) {
    const { command, folder, durationMs, successes, area } = strategy.data;
    const reason = `the narrowest check that passed in ${counted(successes, 'verified session')} in ${area === '.' ? 'the root' : area}`;
    return { command, folder, durationMs, source: 'strategy', reason, strategy };
  }
  const passes = view.store.events
    .latest(view.place.checkout, 'run', RUNS_SEARCHED)
    .filter(
      ({ body }) =>
        body.outcome === 'pass' && body.steps.some((step) => step.check === 'test') && reusable(body.command),
    )
    .reverse();
  const own = passes.find(({ body }) => lastCommands.some(({ command }) => command === body.command));
  const confirmed = passes.find(({ body }) => reusable(body.command) === strategy?.data.command);
  const pass =
    own ??
    confirmed ??
    passes.find(
      ({ body }) =>
        body.folder === '.' && breadthOf(body.steps) === 3 && body.steps.every(({ folder }) => folder === '.'),
    );
  if (!pass) return undefined;
  const { command, folder, durationMs } = pass.body;
  return {
    command: reusable(command)!,
    folder,
    durationMs,
    source: 'observed',
    reason: own ? 'passed in the last session' : 'passed here lately',
  };
}
