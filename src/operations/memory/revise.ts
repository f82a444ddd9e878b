import * as z from 'zod/mini';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { type Changes, type ItemKind, revise } from '../../model/items';
import type { Call, Caller } from '../../workspace/call';
import { catchUp } from '../../workspace/catch-up/catch-up';
import { assertNoNote, findItem } from '../../workspace/items/find-item';
import { write } from '../../workspace/write';
import { anyText, name, operation } from '../operation';

export const retireMemory = operation(
  { id: name, reason: z.optional(anyText), as: z.optional(choice(['stale', 'superseded', 'contradicted'])) },
  async (call, { id, reason, as = 'stale' }, caller) => {
    const retired = await reviseMemory(call, id, { state: as, retiredBecause: reason, pinned: false }, caller);
    return { id: retired, state: as, text: `Retired [${shortId(retired)}]. It is kept, but no longer advises.` };
  },
);

export const pinMemory = operation({ id: name, off: z.optional(z.boolean()) }, async (call, { id, off }, caller) => {
  const pinned = await reviseMemory(call, id, { pinned: !off }, caller);
  const text = off
    ? `Unpinned [${shortId(pinned)}].`
    : `Pinned [${shortId(pinned)}]. It comes first while it is active.`;
  return { id: pinned, pinned: !off, text };
});

async function reviseMemory(
  call: Call,
  id: string,
  changes: Changes<Exclude<ItemKind, 'handoff'>>,
  caller: Caller,
): Promise<string> {
  const item = await findItem(await catchUp(call), id);
  if (item.kind === 'handoff') {
    throw new CtxError('usage', `id: ${shortId(item.id)} is a handoff.`, 'Accept or discard it with `ctx handoff`.');
  }
  // A change made here would hold in this repository alone, which is right only for the team's notes.
  if (item.origin !== 'team') assertNoNote(item, 'Set `pinned` or `retired` in its front matter.');
  await write(call, [revise(item, changes)], caller, true);
  return item.id;
}
