import * as path from 'node:path';
import * as z from 'zod/mini';
import { CtxError } from '../../model/errors';
import { subjectOf } from '../../model/record';
import { counted, oneLine } from '../../model/text';
import { statOf } from '../../repo/files';
import { audit } from '../audit-log';
import { openMemory } from '../open-memory';
import { name, operation } from '../operation';
import type { Workspace } from '../workspace';
import { isAictx, readAictx } from './aictx';
import { readOwnExport } from './own-export';
import type { Source } from './source';

const SKIPS_SHOWN = 20;

export const importMemory = operation(
  { path: name, dryRun: z.optional(z.boolean()) },
  async (workspace, input, caller) => {
    const { format, drafts, skipped } = await read(workspace, path.resolve(input.path));
    if (drafts.length === 0 && skipped.length > 0) {
      const [first] = skipped;
      throw new CtxError(
        'refused',
        `Nothing in ${input.path} could be read (${first?.file}, line ${first?.line ?? 1}: ${first?.reason}).`,
        'Name a file from `ctx export`, or an AICTX folder.',
      );
    }
    const { items } = (await openMemory(workspace)).store;
    const distinct = [...new Map(drafts.map((draft) => [draft.id, draft])).values()];
    const fresh = distinct.filter((draft) => !items.isKnown(draft.id) && !items.isForgotten(subjectOf(draft)));
    if (!input.dryRun && fresh.length > 0) {
      await workspace.write(fresh, caller, true);
      audit(workspace, caller, 'import', { format, records: fresh.length });
    }
    const known = distinct.length - fresh.length;
    const lines = [
      `${input.dryRun ? 'Would import' : 'Imported'} ${counted(fresh.length, 'record')} from ${format}${known > 0 ? `; ${known} were known already` : ''}.`,
      ...skipped
        .slice(0, SKIPS_SHOWN)
        .map(({ file, line, reason }) => oneLine(`Not read: ${file}${line ? `, line ${line}` : ''}: ${reason}`)),
      ...(skipped.length > SKIPS_SHOWN
        ? [`(${skipped.length - SKIPS_SHOWN} more were not read; --json lists them)`]
        : []),
    ];
    return { text: lines.join('\n'), format, imported: fresh.length, known, skipped };
  },
);

async function read(workspace: Workspace, from: string): Promise<Source> {
  const stat = statOf(from);
  if (stat && !stat.isDirectory()) return readOwnExport(from);
  const folder = [path.join(from, '.aictx'), from].find(isAictx);
  if (folder) return readAictx(folder, await workspace.place());
  throw new CtxError(
    'usage',
    `path: ${from} ${stat ? 'holds no store that ctx knows' : 'does not exist'}.`,
    'Name a file from `ctx export`, or an AICTX folder.',
  );
}
