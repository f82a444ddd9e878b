import * as z from 'zod/mini';
import { isTrunk } from '../../continuity/work-state';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { fold } from '../../model/fold';
import { shortId } from '../../model/ids';
import { revise } from '../../model/items';
import { isLesson, LESSON_KINDS } from '../../model/kinds';
import { LIMITS } from '../../model/limits';
import type { Draft } from '../../model/record';
import { readChangedFiles } from '../../repo/tree';
import { openMemory } from '../open-memory';
import { anyText, name, names, operation, text } from '../operation';
import { extendLessonView } from '../upkeep/mirror-views';
import type { Caller, Workspace } from '../workspace';
import { placeName } from './describe';
import { findItem } from './find-item';
import { draftLessons, type LessonInput } from './lessons';

const LESSON = {
  text,
  kind: z.optional(choice(LESSON_KINDS)),
  reason: z.optional(anyText),
  files: z.optional(names),
  tags: z.optional(names),
};

export const LESSON_LINE = z.strictObject(LESSON);

export const addMemory = operation({ ...LESSON, supersedes: z.optional(name) }, async (workspace, input, caller) => {
  const old =
    input.supersedes === undefined ? undefined : await findItem(await openMemory(workspace), input.supersedes);
  if (old && !isLesson(old)) {
    throw new CtxError(
      'usage',
      `supersedes: ${shortId(old.id)} is a ${old.kind}.`,
      'Name a decision, constraint or note.',
    );
  }
  const lesson = { ...input, kind: input.kind ?? old?.kind ?? 'note' };
  const [id] = (await addLessons(workspace, [lesson], caller, (newer) =>
    old ? [revise(old, { state: 'superseded', supersededBy: newer })] : [],
  )) as [string];
  const where = placeName({ workspace, place: await workspace.place() });
  return {
    id,
    text: `Saved ${lesson.kind} [${shortId(id)}] in ${where}${old ? `, in place of [${shortId(old.id)}]` : ''}.`,
  };
});

export const addMemories = operation(
  { lessons: z.array(LESSON_LINE).check(z.maxLength(LIMITS.inputLines)) },
  async (workspace, { lessons }, caller) => {
    const ids = await addLessons(workspace, lessons, caller, () => []);
    // The next call should not be the one that pays for indexing a large batch.
    if (ids.length > LIMITS.list) await workspace.store();
    return { ids, text: ids.map(shortId).join('\n') };
  },
);

/** Does not load the database, so it costs the same however much is remembered. */
async function addLessons(
  workspace: Workspace,
  lessons: readonly LessonInput[],
  caller: Caller,
  alongside: (id: string) => Draft[],
): Promise<string[]> {
  // The work around a lesson tells whether its branch has landed, which is never asked of the main line.
  const isOnBranch = workspace.checkout.git && !isTrunk((await workspace.place()).branch);
  const amid = isOnBranch ? await readChangedFiles(workspace.checkout.root).catch(() => ({})) : {};
  const drafts = await draftLessons(workspace, lessons, (await workspace.policy()).withoutExcluded(amid));
  const records = await workspace.write([...drafts, ...drafts.flatMap(({ id }) => alongside(id))], caller, true);
  const added = records.slice(0, Math.min(drafts.length, LIMITS.list)).flatMap((record) => fold([record]) ?? []);
  await workspace.withMirror((mirror) => extendLessonView(mirror, added));
  return drafts.map(({ id }) => id);
}
