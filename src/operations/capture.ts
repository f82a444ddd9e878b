/** Turns what a watcher saw into evidence. Nothing here loads the database, so it costs the same at any size. */
import * as path from 'node:path';
import type { EventBody, EventDetail, TreeState } from '../model/events';
import { LIMITS } from '../model/limits';
import type { Draft } from '../model/record';
import { redactEchoes } from '../model/redact';
import type { RunReading } from '../model/run';
import { clip, unique } from '../model/text';
import { isGenerated, isInternal, storedPath } from '../repo/paths';
import { readTree } from '../repo/tree';
import type { Caller, Workspace } from './workspace';

export interface SeenRun {
  command: string;
  cwd?: string;
  exitCode?: number | null;
  output?: string;
  durationMs?: number;
  /** The project's root where the command ran, perhaps on another machine. */
  root?: string;
  call?: string;
}

export interface ReadRun extends RunReading {
  /** Undefined for a run that is not to be recorded. */
  draft?: Draft & { body: EventBody<'run'>; detail?: EventDetail };
  /** Whether it ran on this checkout's files. */
  isLocal: boolean;
}

export function treeFields(state: TreeState | undefined): { tree?: EventBody<'run'>['tree']; detail?: EventDetail } {
  if (state?.digest === undefined) return {};
  const hasChanges = Object.keys(state.changed).length > 0;
  return {
    tree: { digest: state.digest, head: state.head },
    detail: hasChanges ? { changed: state.changed } : undefined,
  };
}

export async function interpretRun(workspace: Workspace, seen: SeenRun, source: string): Promise<ReadRun> {
  const { readRun } = await import('../evidence/read-run');
  const here = workspace.checkout.root;
  const isLocal = seen.root === undefined || storedPath(here, seen.root) === '.';
  const cwd = seen.cwd ?? seen.root ?? here;
  const folder = isLocal ? storedPath(here, cwd) : foreignFolder(seen.root!, cwd);
  // Output names files by the path that the command used, which may be a link to the root.
  const root =
    seen.root ?? (folder === undefined ? cwd : rootAsSpelt(path.resolve(here, cwd), folder, here, seen.output));
  const { command, exitCode = null, output = '', durationMs, call } = seen;
  const { excerpt, ...reading } = readRun({
    command,
    cwd: isLocal && folder ? path.join(root, folder) : cwd,
    root,
    exitCode,
    output,
  });
  const { outcome, failure, steps } = reading;
  // `ctx run` records its own command, and the rest of ctx's commands are not the user's work.
  const isOwn =
    steps.some((step) => step.tool === 'ctx') && steps.every((step) => step.tool === 'ctx' || step.role === 'look');
  if (isOwn || steps.length === 0) return { ...reading, isLocal };
  const body = {
    command: clip(redactEchoes(command, command), LIMITS.command),
    folder: folder ?? '.',
    exitCode,
    durationMs,
    outcome,
    failure,
    steps,
    source,
    call,
  };
  const draft = { kind: 'run', body, detail: excerpt ? { output: excerpt } : undefined } as ReadRun['draft'];
  return { ...reading, draft, isLocal: isLocal && folder !== undefined };
}

/** Records runs with the working tree that they left, which is read once, and only if one of them did work. */
export async function recordRuns(workspace: Workspace, runs: readonly ReadRun[], caller: Caller): Promise<void> {
  const needsTree = (run: ReadRun): boolean =>
    run.isLocal &&
    run.outcome !== 'unknown' &&
    (run.outcome === 'fail' || run.steps.some((step) => step.role === 'work'));
  const state = runs.some((run) => run.draft && needsTree(run))
    ? await readTree(workspace.checkout).catch(() => undefined)
    : undefined;
  const { tree, detail } = treeFields(state);
  const drafts = runs.flatMap((run) => {
    if (!run.draft || !needsTree(run)) return run.draft ?? [];
    const merged = detail || run.draft.detail ? { ...run.draft.detail, ...detail } : undefined;
    return { ...run.draft, body: { ...run.draft.body, tree }, detail: merged };
  });
  await workspace.write(drafts, caller);
}

/** The stored paths of those files that are the user's work in this checkout. */
export function workPaths(workspace: Workspace, files: readonly string[], base?: string): string[] {
  const stored = files.flatMap((file) => storedPath(workspace.checkout.root, file, base) ?? []);
  return unique(stored).filter((file) => file !== '.' && !isInternal(file) && !isGenerated(file));
}

export async function recordEdits(workspace: Workspace, paths: readonly string[], caller: Caller): Promise<void> {
  const drafts: Draft[] = [];
  for (let start = 0; start < paths.length; start += LIMITS.changedFiles) {
    drafts.push({ kind: 'edit', body: { paths: paths.slice(start, start + LIMITS.changedFiles) } });
  }
  await workspace.write(drafts, caller);
}

function rootAsSpelt(cwd: string, folder: string, realRoot: string, output = ''): string {
  const spelt = folder === '.' ? cwd : path.resolve(cwd, ...folder.split('/').map(() => '..'));
  return spelt !== realRoot && !output.includes(realRoot) && storedPath(realRoot, spelt) === '.' ? spelt : realRoot;
}

function foreignFolder(root: string, cwd: string): string | undefined {
  const [from, to] = [root, cwd].map((folder) => folder.replaceAll('\\', '/').replace(/\/+$/, '')) as [string, string];
  if (to.toLowerCase() === from.toLowerCase()) return '.';
  return to.toLowerCase().startsWith(`${from.toLowerCase()}/`) ? to.slice(from.length + 1) : undefined;
}
