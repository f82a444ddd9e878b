/** Questions about commits. Each has an answer even where Git cannot give one, as in a shallow clone. */
import type { TreeState } from '../model/events';
import { unique } from '../model/text';
import type { Checkout } from './checkout';
import { fieldsOf, gitOverPaths, tryGit } from './git';
import { isCommitId } from './head';
import { isInternal } from './paths';
import { BLOB_ID_LENGTH } from './tree';

/** A file's blob id before and after. An empty id is a file that was not there. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

/** How far back the search for landed work looks, in commits that touch the files. */
const LANDING_DEPTH = 300;

/** The files whose content differs between two states of the working tree, whatever was committed meanwhile. */
export async function changesBetween(checkout: Checkout, from: TreeState, to: TreeState): Promise<FileChange[]> {
  if (from.digest !== undefined && from.digest === to.digest) return [];
  const paths = unique([
    ...Object.keys(from.changed),
    ...Object.keys(to.changed),
    ...(await committedBetween(checkout, from.head, to.head)),
  ]);
  const [before, after] = await Promise.all([blobsIn(checkout, from, paths), blobsIn(checkout, to, paths)]);
  return paths
    .map((path) => ({ path, before: before.get(path) ?? '', after: after.get(path) ?? '' }))
    .filter((change) => change.before !== change.after)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The files of the commits made in this checkout since a time. A pull or a switch of branches is not among them. */
export async function committedHereSince(checkout: Checkout, since: number): Promise<string[] | undefined> {
  const log = await tryGit(checkout.root, ['log', '-g', '-n500', '--date=unix', '--format=%gd %H %gs', 'HEAD']);
  if (!log) return undefined;
  const commits = [...log.matchAll(/^HEAD@\{(\d+)\} (\w+) (?:commit(?! \(merge\))|cherry-pick|revert)/gm)]
    .filter((entry) => Number(entry[1]) >= Math.floor(since / 1000))
    .map((entry) => entry[2]!);
  if (commits.length === 0) return [];
  return fieldsOf(await tryGit(checkout.root, ['show', '--format=', '--name-only', '--no-renames', '-z', ...commits]));
}

/** Whether every one of these contents has been committed on the way to `head`: merged, rebased or squashed. */
export async function hasLanded(checkout: Checkout, head: string, edits: Record<string, string>): Promise<boolean> {
  const atHead = await blobsAt(checkout, head, Object.keys(edits));
  const missing = Object.keys(edits).filter((path) => (atHead.get(path) ?? '') !== edits[path]);
  if (missing.length === 0) return true;
  if (missing.some((path) => !edits[path])) return false;
  const args = [
    'log',
    `-n${LANDING_DEPTH}`,
    '--full-history',
    '--format=',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    head,
  ];
  const log = await gitOverPaths(checkout.root, args, missing).catch(() => '');
  return missing.every((path) => log.includes(` ${edits[path]}`));
}

export async function isAncestor(checkout: Checkout, commit: string | undefined, head: string): Promise<boolean> {
  if (!isCommitId(commit)) return false;
  return commit === head || (await tryGit(checkout.root, ['merge-base', commit, head]))?.trim() === commit;
}

/** What a commit changed since it parted from `head`, as path to blob id. */
export async function workSinceFork(checkout: Checkout, commit: string, head: string): Promise<Record<string, string>> {
  const base = isCommitId(commit) ? (await tryGit(checkout.root, ['merge-base', commit, head]))?.trim() : undefined;
  if (!base) return {};
  const paths = await committedBetween(checkout, base, commit);
  const blobs = await blobsAt(checkout, commit, paths);
  return Object.fromEntries(paths.map((path) => [path, blobs.get(path) ?? '']));
}

/** The names that a branch had before, each with the time at which it lost that name. */
export async function formerNames(checkout: Checkout, branch: string): Promise<Map<string, number>> {
  const args = ['log', '-g', '--grep-reflog=renamed', '--date=unix', '--format=%gd %gs', `refs/heads/${branch}`, '--'];
  const entries = (await tryGit(checkout.root, args))?.matchAll(/@\{(\d+)\} Branch: renamed refs\/heads\/(\S+) to /g);
  return new Map([...(entries ?? [])].reverse().map((entry) => [entry[2]!, (Number(entry[1]) + 1) * 1000]));
}

export async function subjectOfCommit(checkout: Checkout, commit: string): Promise<string | undefined> {
  return isCommitId(commit) ? (await tryGit(checkout.root, ['log', '-1', '--format=%s', commit]))?.trim() : undefined;
}

export async function readBlob(checkout: Checkout, blob: string, maxBytes: number): Promise<string | undefined> {
  if (!checkout.git || !/^[0-9a-f]+$/.test(blob)) return undefined;
  const size = Number(await tryGit(checkout.root, ['cat-file', '-s', blob]));
  return size <= maxBytes ? tryGit(checkout.root, ['cat-file', 'blob', blob]) : undefined;
}

export async function isTracked(checkout: Checkout, path: string): Promise<boolean> {
  return checkout.git !== undefined && Boolean(await tryGit(checkout.root, ['ls-files', '-z', '--', path]));
}

async function committedBetween(checkout: Checkout, from?: string, to?: string): Promise<string[]> {
  if (from === to || !isCommitId(to)) return [];
  const args = isCommitId(from)
    ? ['diff-tree', '-r', '--name-only', '--no-renames', '-z', from, to]
    : ['ls-tree', '-r', '--name-only', '-z', to];
  return fieldsOf(await tryGit(checkout.root, args)).filter((path) => !isInternal(path));
}

async function blobsIn(checkout: Checkout, tree: TreeState, paths: string[]): Promise<Map<string, string>> {
  const unchanged = paths.filter((path) => !Object.hasOwn(tree.changed, path));
  return new Map([...(await blobsAt(checkout, tree.head, unchanged)), ...Object.entries(tree.changed)]);
}

async function blobsAt(checkout: Checkout, commit: string | undefined, paths: string[]): Promise<Map<string, string>> {
  if (!isCommitId(commit)) return new Map();
  const listing = await gitOverPaths(checkout.root, ['ls-tree', '-r', '-z', commit], paths).catch(() => '');
  return new Map(
    fieldsOf(listing).map((entry) => {
      const tab = entry.indexOf('\t');
      return [entry.slice(tab + 1), entry.slice(0, tab).split(' ')[2]!.slice(0, BLOB_ID_LENGTH)];
    }),
  );
}
