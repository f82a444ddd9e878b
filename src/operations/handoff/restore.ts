import { mkdirSync } from 'node:fs';
import * as path from 'node:path';
import * as z from 'zod/mini';
import type { Snapshot } from '../../continuity/snapshot';
import { CtxError, storageError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { counted, listed, oneLine, plain } from '../../model/text';
import { readBytes, remove, statOf, writeWhole } from '../../repo/files';
import { findItem } from '../memory/find-item';
import { openMemoryWithTree } from '../open-memory';
import type { Memory } from '../opened-memory';
import { name, names, operation } from '../operation';
import { logAction } from '../upkeep/audit-log';
import { type PlannedFile, planRestore, shown } from './restore-plan';

const WRITING = ['restore', 'merge', 'delete'];

/** All files or none, in the working tree alone: Git's index is not touched. */
export const restoreHandoff = operation(
  { id: name, dryRun: z.optional(z.boolean()), files: z.optional(names) },
  async (workspace, input, caller) => {
    const memory = await openMemoryWithTree(workspace);
    const { id, snapshot } = await findSnapshot(memory, input.id);
    const only = input.files?.map((file) => workspace.pathOf(file, 'files'));
    const plan = (await planRestore(memory, snapshot)).filter((file) => only?.includes(file.path) ?? true);
    const conflicts = plan.filter(({ action }) => action === 'conflict');
    if (conflicts.length > 0 && !input.dryRun) {
      const causes = listed(
        conflicts.map((file) => `${oneLine(file.path)}: ${file.reason}`),
        5,
        '; ',
      );
      throw new CtxError(
        'refused',
        `Nothing was restored. ${causes}.`,
        'See the changes with --dry-run, or restore the other files with --file.',
      );
    }
    const writes = plan.filter(({ action }) => WRITING.includes(action));
    const applied = !input.dryRun && writes.length > 0;
    if (applied) {
      apply(workspace.checkout.root, writes);
      logAction(workspace, caller, 'restore', { id, files: writes.length });
    }
    const lines = plan.flatMap((file) => [
      `${file.action.padEnd(8)} ${oneLine(file.path)} (${file.reason}${file.isHalfWritten ? '; left half-written' : ''})`,
      ...(input.dryRun && file.action !== 'present' && file.diff ? [plain(file.diff).replace(/^/gm, '    ')] : []),
    ]);
    const verdict = applied
      ? `Restored ${counted(writes.length, 'file')}.`
      : writes.length > 0 || conflicts.length > 0
        ? 'Nothing was changed.'
        : 'There is nothing to restore.';
    return { text: [...lines, verdict].join('\n'), id, applied, files: plan.map(shown) };
  },
);

export async function findSnapshot(memory: Memory, typed: string): Promise<{ id: string; snapshot: Snapshot }> {
  const item = await findItem(memory, typed);
  if (item.kind === 'handoff' || item.kind === 'task') return { id: item.id, snapshot: item.data.snapshot };
  throw new CtxError('usage', `id: ${shortId(item.id)} is a ${item.kind}.`, 'Name a handoff or a task.');
}

function apply(root: string, writes: readonly PlannedFile[]): void {
  const isAsPlanned = ({ path: file, current }: PlannedFile): boolean => {
    const now = readBytes(path.join(root, file));
    return now && current ? now.equals(current) : now === current;
  };
  const raced = writes.find((file) => !isAsPlanned(file));
  if (raced)
    throw new CtxError('refused', `Nothing was restored: ${oneLine(raced.path)} is being edited.`, 'Try again.');
  const done: PlannedFile[] = [];
  try {
    for (const file of writes) {
      put(path.join(root, file.path), file.result);
      done.push(file);
    }
  } catch (error) {
    for (const file of done) put(path.join(root, file.path), file.current);
    throw storageError(error, root);
  }
}

function put(file: string, content: Buffer | undefined): void {
  if (!content) return remove(file);
  mkdirSync(path.dirname(file), { recursive: true });
  writeWhole(file, content, { durable: true, mode: statOf(file)?.mode ?? 0o666 });
}
