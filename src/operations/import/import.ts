import * as path from 'node:path';
import * as z from 'zod/mini';
import { CtxError } from '../../model/errors';
import { subjectOf } from '../../model/record';
import { counted, oneLine } from '../../model/text';
import { statOf } from '../../repo/files';
import { readKeys } from '../../team/keyring';
import { openMemory } from '../open-memory';
import { name, operation } from '../operation';
import { keep, newAmong } from '../team/receive';
import { logAction } from '../upkeep/audit-log';
import { type Caller, type Workspace } from '../workspace';
import { isAictx, readAictx } from './aictx';
import { readOwnExport } from './own-export';
import type { Source } from './source';

const SKIPS_SHOWN = 20;

export const importMemory = operation(
  { path: name, dryRun: z.optional(z.boolean()) },
  async (workspace, input, caller) => {
    const from = path.resolve(input.path);
    const { isAikito, importAikito } = await import('./aikito');
    const { format, imported, known, skipped } = isAikito(from)
      ? { format: 'aikito', ...(await importAikito(workspace, from, input.dryRun ?? false)) }
      : await importRecords(workspace, input, caller);
    const lines = [
      `${input.dryRun ? 'Would import' : 'Imported'} ${counted(imported, format === 'aikito' ? 'file' : 'record')} from ${format}${known > 0 ? `; ${known} were known already` : ''}.`,
      ...skipped
        .slice(0, SKIPS_SHOWN)
        .map(({ file, line, reason }) => oneLine(`Not read: ${file}${line ? `, line ${line}` : ''}: ${reason}`)),
      ...(skipped.length > SKIPS_SHOWN
        ? [`(${skipped.length - SKIPS_SHOWN} more were not read; --json lists them)`]
        : []),
      ...(format === 'aikito' && !input.dryRun
        ? ['They are in the library. `ctx library sync` hands them to your agents.']
        : []),
    ];
    return { text: lines.join('\n'), format, imported, known, skipped };
  },
);

async function importRecords(
  workspace: Workspace,
  input: { path: string; dryRun?: boolean },
  caller: Caller,
): Promise<Pick<Source, 'format' | 'skipped'> & { imported: number; known: number }> {
  const { format, drafts, shared = [], skipped } = await read(workspace, path.resolve(input.path));
  if (drafts.length + shared.length === 0 && skipped.length > 0) {
    const [first] = skipped;
    throw new CtxError(
      'refused',
      `Nothing in ${input.path} could be read (${first?.file}, line ${first?.line ?? 1}: ${first?.reason}).`,
      'Name a file from `ctx export`, an AICTX folder, or an Aikito workspace.',
    );
  }
  const { store } = await openMemory(workspace);
  const { items } = store;
  const distinct = [...new Map(drafts.map((draft) => [draft.id, draft])).values()];
  const fresh = distinct.filter((draft) => !items.isKnown(draft.id) && !items.isForgotten(subjectOf(draft)));
  const imported = fresh.length + newAmong(store, 'import', shared).length;
  if (!input.dryRun && imported > 0) {
    await workspace.write(fresh, caller, true);
    if (shared.length > 0) workspace.journal.create();
    keep(workspace, store, 'import', shared);
    logAction(workspace, caller, 'import', { format, records: imported });
  }
  const known = distinct.length + shared.length - imported;
  return { format, imported, known, skipped };
}

async function read(workspace: Workspace, from: string): Promise<Source> {
  const stat = statOf(from);
  if (stat && !stat.isDirectory()) return readOwnExport(from, readKeys(workspace.journal));
  const folder = [path.join(from, '.aictx'), from].find(isAictx);
  if (folder) return readAictx(folder, await workspace.place());
  throw new CtxError(
    'usage',
    `path: ${from} ${stat ? 'holds no store that ctx knows' : 'does not exist'}.`,
    'Name a file from `ctx export`, an AICTX folder, or an Aikito workspace.',
  );
}
