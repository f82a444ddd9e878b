import { lostFiles } from '../../continuity/snapshot';
import type { Draft } from '../../model/record';
import { openMemoryWithTree } from '../open-memory';
import { operation } from '../operation';
import { liveDrafts } from '../work/drafts';

/**
 * Ends the open sessions whose work has gone from the working tree, so that their drafts are stored as they stand.
 * Otherwise the next save would join such a session, and read as a sign that its work was undone on purpose.
 */
export const endInterrupted = operation({}, async (workspace, _input, caller) => {
  if (!workspace.isCapturing()) return { text: '', ended: 0 };
  const memory = await openMemoryWithTree(workspace);
  const today = await memory.tree();
  const ends = (await liveDrafts(memory))
    .filter(({ data }) => lostFiles(data.snapshot, today).length > 0)
    .map(({ data }): Draft => ({ kind: 'end', body: { session: data.session } }));
  if (ends.length > 0) await workspace.write(ends, caller);
  return { text: '', ended: ends.length };
});
