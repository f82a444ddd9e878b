/** Corrections by a person. Unlike a checkpoint, which adds to a task's lists, these replace what they are given. */
import * as path from 'node:path';
import * as z from 'zod/mini';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { revise } from '../../model/items';
import { isLesson, TASK_STATUSES } from '../../model/kinds';
import { openMemory } from '../open-memory';
import { anyText, name, names, operation, text, texts } from '../operation';
import { titleOf } from '../work/current-task';
import { assertNoNote, findItem } from './find-item';
import { draftLessons } from './lessons';

export const editMemory = operation(
  { id: name, text: z.optional(text), reason: z.optional(anyText), tags: z.optional(names) },
  async (workspace, { id, ...changes }, caller) => {
    const memory = await openMemory(workspace);
    const item = await findItem(memory, id);
    if (!isLesson(item))
      throw new CtxError('usage', `id: ${shortId(item.id)} is a ${item.kind}.`, 'Name a decision, constraint or note.');
    assertNoNote(item, 'Edit that file.');
    const { symbols, range, files: before } = item.data;
    // Whoever rewrites a memory has looked at today's code, so it is anchored afresh.
    const now =
      changes.text === undefined || range
        ? undefined
        : await memory.fates.freshnessOf({ ...item.data, commit: item.where.commit });
    const files = (now?.paths ?? before).map((file) => path.join(workspace.checkout.root, file));
    const [fresh] = await draftLessons(
      workspace,
      [
        {
          text: `${changes.text ?? ''} ${symbols.map((symbol) => `\`${symbol.name}\``).join(' ')}`,
          files,
          tags: changes.tags,
        },
      ],
      {},
    );
    const anchored = now && {
      files: fresh?.body.files ?? [],
      anchors: fresh?.body.anchors ?? {},
      symbols: fresh?.body.symbols ?? [],
    };
    const draft = revise(item, { text: changes.text, reason: changes.reason });
    await workspace.write([{ ...draft, body: { ...draft.body, tags: fresh?.body.tags, ...anchored } }], caller, true);
    return { id: item.id, text: `Changed ${item.kind} [${shortId(item.id)}].` };
  },
);

export const editTask = operation(
  {
    id: name,
    title: z.optional(name),
    status: z.optional(choice(TASK_STATUSES)),
    next: z.optional(anyText),
    hypothesis: z.optional(anyText),
    discarded: z.optional(texts),
    risks: z.optional(texts),
    files: z.optional(names),
  },
  async (workspace, { id, title, files, ...changes }, caller) => {
    const memory = await openMemory(workspace);
    const task = await findItem(memory, id);
    if (task.kind !== 'task')
      throw new CtxError(
        'usage',
        `id: ${shortId(task.id)} is a ${task.kind}.`,
        '`ctx memory list --kind task` shows the tasks.',
      );
    const body = {
      ...changes,
      title: title && titleOf(title),
      files: files?.map((file) => workspace.pathOf(file, 'files')),
      state: changes.status && (changes.status === 'done' ? ('resolved' as const) : ('active' as const)),
      nextAt: changes.next === undefined ? undefined : memory.now,
    };
    await workspace.write([revise(task, body)], caller, true);
    return { id: task.id, text: `Changed task [${shortId(task.id)}].` };
  },
);
