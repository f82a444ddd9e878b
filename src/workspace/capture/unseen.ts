/** The files that were written during a pause. Their text is not kept for as long as it is uncommitted. */
import { nameFor } from '../../model/ids';
import { readObject, writeWhole } from '../../repo/files';
import type { Workspace } from '../workspace';

export interface Unseen {
  /** When the last pause ended. No diff reaches back over it. */
  until: number;
  files: string[];
}

export function unseenIn({ journal, checkout }: Pick<Workspace, 'journal' | 'checkout'>): Unseen {
  const { until, files } = readObject(journal.pathOf(`unseen-${nameFor(checkout.id)}`)) ?? {};
  return { until: Number(until) || 0, files: Array.isArray(files) ? files.map(String) : [] };
}

/** At the start of a pause `files` are those that were unseen before, and `before` is how the changed files stood. */
export function noteUnseen(
  { journal, checkout }: Pick<Workspace, 'journal' | 'checkout'>,
  unseen: Unseen & { before?: Record<string, string> },
): void {
  if (journal.exists() && journal.isWritable())
    writeWhole(journal.pathOf(`unseen-${nameFor(checkout.id)}`), JSON.stringify(unseen));
}

export function noteEndOfPause(workspace: Workspace, changed: Record<string, string>): void {
  const { before } = readObject(workspace.journal.pathOf(`unseen-${nameFor(workspace.checkout.id)}`)) ?? {};
  const { files } = unseenIn(workspace);
  const isWritten = (file: string): boolean =>
    files.includes(file) || (before as typeof changed | undefined)?.[file] !== changed[file];
  noteUnseen(workspace, { until: Date.now(), files: Object.keys(changed).filter(isWritten) });
}
