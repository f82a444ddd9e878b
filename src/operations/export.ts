import * as z from 'zod/mini';
import { ITEM_KINDS } from '../model/items';
import { sectionOf } from './mirror-views';
import { openMemory } from './open-memory';
import { choice, operation } from './operation';

/** JSON Lines holds every durable record, and is what `ctx import` reads. Raw evidence never leaves. */
export const exportMemory = operation(
  { format: z.optional(choice(['jsonl', 'markdown'])) },
  async (workspace, { format = 'jsonl' }) => {
    const { store } = await openMemory(workspace);
    if (format === 'markdown') {
      const items = ITEM_KINDS.flatMap((kind) => store.items.list({ kinds: [kind] }).reverse());
      return { format, count: items.length, text: `# What ctx remembers\n${items.map(sectionOf).join('')}`.trimEnd() };
    }
    const records = store
      .records()
      .filter(({ kind }) => kind !== 'tombstone')
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    return { format, count: records.length, text: records.map((record) => JSON.stringify(record)).join('\n') };
  },
);
