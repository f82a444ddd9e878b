/** Opens the memory for an operation: the database, with the consequences of all evidence drawn. */
import { CtxError, explain } from '../model/errors';
import type { Tree } from '../repo/tree';
import { settleRuns } from './capture/settle';
import { Fates } from './memory/anchors';
import type { Memory } from './opened-memory';
import { readSessions, storeDrafts } from './work/drafts';
import type { Workspace } from './workspace';

export function lazyTree(workspace: Workspace): () => Promise<Tree> {
  let tree: Promise<Tree> | undefined;
  const read = (): Promise<Tree> =>
    workspace.tree().catch((error: unknown) => {
      workspace.warn(`Changed files are unknown: ${explain(error)}`);
      return { changed: {}, files: new Map() };
    });
  return () => (tree ??= read());
}

/** For a call that is sure to need the working tree: Git reads it while the database loads. */
export function openMemoryWithTree(workspace: Workspace): Promise<Memory> {
  const tree = lazyTree(workspace);
  void tree();
  return openMemory(workspace, tree);
}

export async function openMemory(workspace: Workspace, tree = lazyTree(workspace)): Promise<Memory> {
  const [store, place, policy] = await Promise.all([workspace.store(), workspace.place(), workspace.policy()]);
  const now = Date.now();
  const memory: Memory = {
    workspace,
    store,
    place,
    policy,
    fates: new Fates(workspace.checkout, tree),
    sessions: readSessions(store, place.checkout, now),
    now,
    tree,
  };
  try {
    await settleRuns(memory);
    await storeDrafts(memory);
  } catch (error) {
    if (!(error instanceof CtxError)) throw error;
    workspace.warn(`Recent work is not taken into account yet: ${explain(error)}`);
  }
  return memory;
}
