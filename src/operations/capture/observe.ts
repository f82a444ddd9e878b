/** The operations behind passive capture, `ctx run` and `ctx observe`. */
import * as z from 'zod/mini';
import { describeAttempts, describeFix, failureIdOf } from '../../continuity/failures';
import { shortId } from '../../model/ids';
import { LIMITS } from '../../model/limits';
import { markOfOrigin } from '../../model/origin';
import { oneLine } from '../../model/text';
import { subjectOfCommit } from '../../repo/history';
import { lazyTree, openMemory } from '../open-memory';
import { name, operation, text } from '../operation';
import type { Workspace } from '../workspace';
import { capturePolicy, interpretRun, recordEdits, recordRuns, recordTree, treeFields, workPaths } from './capture';

const SEEN_RUN = {
  command: text,
  cwd: z.optional(z.string()),
  exitCode: z.optional(z.nullable(z.int())),
  output: z.optional(z.string()),
  durationMs: z.optional(z.number()),
};

/** Other fields are let through, so that a line may carry its own labels. */
export const OBSERVATION = z.object({ ...SEEN_RUN, root: z.optional(z.string()) });

export const observe = operation(
  { runs: z.array(OBSERVATION).check(z.maxLength(LIMITS.inputLines)), dryRun: z.optional(z.boolean()) },
  async (workspace, input, caller) => {
    const policy = await capturePolicy(workspace);
    const runs = input.runs.map((seen) => interpretRun(workspace, policy, seen, 'observe'));
    if (!input.dryRun && workspace.isPaused()) workspace.warn('ctx is paused, so nothing was recorded.');
    else if (!input.dryRun) {
      await recordRuns(workspace, runs, caller);
      if (runs.some((run) => run.outcome !== 'unknown')) await openMemory(workspace);
    }
    const results = runs.map(({ outcome, failure }) => ({ outcome, failure }));
    const lines = results.map(({ outcome, failure }) =>
      failure ? `${outcome}: ${oneLine(failure.message)}` : outcome,
    );
    return { text: lines.join('\n'), results };
  },
);

export const captureRun = operation({ ...SEEN_RUN, source: name }, async (workspace, { source, ...seen }, caller) => {
  const run = interpretRun(workspace, await capturePolicy(workspace), seen, source);
  const isWanted = source === 'run' ? !workspace.isPaused() : workspace.isCapturing() && run.isLocal;
  const recorded = isWanted && run.draft !== undefined;
  if (recorded) await recordRuns(workspace, [run], caller);
  const text = recorded && run.failure ? await adviceOn(workspace, run.failure.fingerprint) : '';
  return { text, recorded, outcome: run.outcome, failure: run.failure };
});

export const captureSaves = operation({ paths: z.array(z.string()) }, async (workspace, input, caller) => {
  const paths = workspace.isCapturing() ? workPaths(workspace, await capturePolicy(workspace), input.paths) : [];
  await recordEdits(workspace, paths.slice(LIMITS.changedFiles), caller);
  if (paths.length > 0) await recordTree(workspace, 'edit', caller, paths.slice(0, LIMITS.changedFiles));
  return { text: '', recorded: paths.length > 0 };
});

/** Notes the branch, the commit and the changed files when HEAD has moved. */
export const captureGit = operation({}, async (workspace, _input, caller) => {
  if (!workspace.checkout.git || !workspace.isCapturing()) return { text: '', recorded: false };
  const [store, place] = await Promise.all([workspace.store(), workspace.place()]);
  const [last] = store.events.latest(place.checkout, 'git', 1);
  if (last && last.where.branch === place.branch && last.where.commit === place.commit)
    return { text: '', recorded: false };
  const { tree, detail } = treeFields(await lazyTree(workspace)());
  const subject = place.commit && (await subjectOfCommit(workspace.checkout, place.commit));
  await workspace.write([{ kind: 'git', body: { tree, subject }, detail }], caller);
  return { text: '', recorded: true };
});

/** What is known of a failure that has just been recorded: what fixed it and what did not. Empty for a new one. */
export async function adviceOn(workspace: Workspace, fingerprint: string): Promise<string> {
  const { items } = (await openMemory(workspace)).store;
  const id = failureIdOf(fingerprint, (candidate) => items.isForgotten(candidate));
  const failure = items.get(id, 'failure');
  const known = failure ? [describeFix(failure), describeAttempts(failure)].filter(Boolean) : [];
  if (!failure || known.length === 0) return '';
  const diff = failure.data.fix?.diff ? ` \`ctx memory show ${shortId(id)}\` has the diff.` : '';
  const mark = markOfOrigin(failure) && ` (${markOfOrigin(failure)})`;
  return oneLine(
    `Known failure [${shortId(id)}], seen ${failure.data.count} times${mark}. ${known.join('. ')}.${diff}`,
  );
}
