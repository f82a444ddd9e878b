import * as z from 'zod/mini';
import { statedRequest } from '../../continuity/sessions';
import { normalTitle, workStateOf } from '../../continuity/work-state';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { TASK_STATUSES } from '../../model/kinds';
import type { Draft } from '../../model/record';
import { oneLine } from '../../model/text';
import { placeName } from '../memory/describe';
import { openMemoryWithTree } from '../open-memory';
import { anyText, name, names, operation, texts } from '../operation';
import { Branches } from './branches';
import { currentTask, ownSession, titleOf, writeTask } from './current-task';
import { refusal } from './lease-refusal';
import { editsOf, knownBlobs, snapshotOfSession } from './session-work';

export const checkpoint = operation(
  {
    task: z.optional(name),
    status: z.optional(choice(TASK_STATUSES)),
    hypothesis: z.optional(anyText),
    discarded: z.optional(texts),
    next: z.optional(anyText),
    risks: z.optional(texts),
    files: z.optional(names),
    verified: z.optional(texts),
    unverified: z.optional(texts),
    claim: z.optional(z.boolean()),
  },
  async (workspace, input, caller) => {
    const files = input.files?.map((file) => workspace.pathOf(file, 'files'));
    const memory = await openMemoryWithTree(workspace);
    const session = ownSession(memory, caller);
    const task = (await currentTask(memory, session, input.task))?.task;
    const subject = task ?? input.task ?? statedRequest(session);
    if (subject === undefined) {
      throw new CtxError('usage', 'task: required, since this session is on no open task.', 'Name the task.');
    }

    const title = typeof subject === 'string' ? titleOf(subject) : subject.data.title;
    if (input.claim) {
      await workspace.withWritableJournal((journal) => journal.create());
      workspace.journal.assertWritable();
      const { isWon, lease } = workspace.leases().claim(normalTitle(title), caller);
      if (!isWon) throw refusal(title, lease);
    }

    const { status, next, discarded, risks, verified, unverified } = input;
    const isRuledOut = task !== undefined && discarded?.includes(task.data.hypothesis);
    const edits = knownBlobs(await editsOf(memory, session, await memory.tree()));
    await workspace.withWritableJournal((journal) => journal.create());
    const snapshot = snapshotOfSession(memory, undefined, await memory.tree());
    const { id, draft } = writeTask(
      memory,
      subject,
      {
        status: status ?? (task?.data.status === 'done' ? 'active' : undefined),
        state: status === 'done' ? 'resolved' : 'active',
        hypothesis: input.hypothesis ?? (isRuledOut ? '' : undefined),
        next,
        snapshot: Object.keys(snapshot.files).length > 0 ? snapshot : undefined,
        nextAt: next === undefined ? undefined : memory.now,
        unverified: unverified ?? (verified && task?.data.unverified.filter((claim) => !verified.includes(claim))),
        edits: Object.keys(edits).length > 0 ? { ...task?.data.edits, ...edits } : undefined,
      },
      { discarded, risks, files, verified },
    );
    const joining: Draft[] =
      workspace.isPaused() || session?.task === id
        ? []
        : [{ kind: 'start', body: { task: id, issued: caller.session === undefined && session?.key === undefined } }];
    await workspace.write(
      [draft, ...joining],
      { ...caller, session: caller.session ?? session?.key ?? caller.connection },
      true,
    );

    const saved = (await workspace.store()).items.get(id, 'task');
    if (!saved) throw new CtxError('not-found', 'The task was forgotten meanwhile.', 'Save it again.');
    const workState = workStateOf(new Branches(memory).open(saved));
    const lease = workspace.leases().holder(normalTitle(title)) ?? null;
    const lines = [
      `Saved "${oneLine(workState.task, 120)}" [${shortId(id)}] in ${placeName(memory)}: ${workState.status}.`,
      lease && `Held by ${oneLine(lease.agent, 60)}.`,
      workState.next && `Next: ${oneLine(workState.next, 240)}`,
    ];
    return { text: lines.filter(Boolean).join('\n'), workState, lease };
  },
);
