import * as z from 'zod/mini';
import { CtxError } from '../model/errors';
import { shortId } from '../model/ids';
import type { Item } from '../model/items';
import type { Draft } from '../model/record';
import { counted, unique } from '../model/text';
import { audit } from './audit-log';
import { findItem } from './find-item';
import type { Memory } from './memory';
import { openMemory } from './open-memory';
import { name, operation } from './operation';
import { eraseForgotten } from './upkeep';
import type { Caller } from './workspace';

const IDS_PER_TOMBSTONE = 20_000;
const MAINTENANCE_WAIT = { tries: 100, pauseMs: 100 };

export const forgetMemory = operation({ id: name }, async (workspace, { id }, caller) => {
  const memory = await openMemory(workspace);
  const item = await findItem(memory, id);
  const unreached = await forget(memory, idsBoundTo(memory, item), caller);
  audit(workspace, caller, 'forget', { id: item.id });
  return { id: item.id, unreached, text: [`Forgot ${item.kind} [${shortId(item.id)}].`, ...unreached].join('\n') };
});

export const clearMemory = operation({ confirm: z.optional(z.boolean()) }, async (workspace, { confirm }, caller) => {
  if (!confirm) {
    throw new CtxError(
      'usage',
      'Clearing erases everything that ctx remembers of this repository.',
      caller.door === 'cli' ? 'Confirm it with --yes.' : 'Ask the user, then give confirm: true.',
    );
  }
  const memory = await openMemory(workspace);
  const ids = memory.store.allIds();
  const unreached = ids.length > 0 ? await forget(memory, ids, caller) : [];
  if (ids.length > 0) audit(workspace, caller, 'clear', { records: ids.length });
  return { erased: ids.length, unreached, text: [`Erased ${counted(ids.length, 'record')}.`, ...unreached].join('\n') };
});

/** An item with the other records that repeat its words, and the evidence that it was drawn from. */
function idsBoundTo({ store: { items, events }, sessions }: Memory, item: Item): string[] {
  switch (item.kind) {
    case 'failure':
      return [item.id, ...events.mentioning(item.data.reading.fingerprint)];
    case 'task':
      return [
        item.id,
        ...items.list({ kinds: ['handoff', 'summary'], task: item.id }).map(({ id }) => id),
        ...events.mentioning(`"task":"${item.id}"`),
      ];
    case 'summary':
      return [item.id, ...(item.data.handoff ? [item.data.handoff] : [])];
    case 'handoff': {
      const summaries = items
        .list({ kinds: ['summary'], task: item.data.task })
        .filter(({ data }) => data.handoff === item.id);
      const session = item.data.draft ? sessions.find(({ id }) => id === item.data.session) : undefined;
      return [item.id, ...summaries.map(({ id }) => id), ...(session?.events.map(({ id }) => id) ?? [])];
    }
    default:
      return [item.id];
  }
}

/** Returns a sentence for each copy that could not be erased now. */
async function forget({ workspace }: Memory, forgotten: readonly string[], caller: Caller): Promise<string[]> {
  const ids = unique(forgotten);
  const tombstones: Draft[] = [];
  for (let start = 0; start < ids.length; start += IDS_PER_TOMBSTONE) {
    tombstones.push({ kind: 'tombstone', body: { ids: ids.slice(start, start + IDS_PER_TOMBSTONE) } });
  }
  await workspace.write(tombstones, caller);
  const others = 'The database of any other VS Code window erases its copy when it is next opened.';
  for (let tries = 0; tries < MAINTENANCE_WAIT.tries; tries++) {
    if (await eraseForgotten(workspace, await workspace.store())) return [others];
    await new Promise((resolve) => setTimeout(resolve, MAINTENANCE_WAIT.pauseMs));
  }
  return ['The journal is busy: its copy is hidden now, and erased by a later call.', others];
}
