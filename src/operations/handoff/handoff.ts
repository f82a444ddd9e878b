import * as z from 'zod/mini';
import { type Handoff, replaceHandoffs } from '../../continuity/handoffs';
import { commandResultsOf, runsOf } from '../../continuity/sessions';
import { standingOf, verify } from '../../continuity/verification';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { newId, shortId } from '../../model/ids';
import { type Changes, create, revise } from '../../model/items';
import type { Draft } from '../../model/record';
import { ago, oneLine, unique } from '../../model/text';
import { placeName, type Row, rowOf } from '../memory/describe';
import { findItem } from '../memory/find-item';
import { openMemory } from '../open-memory';
import type { Memory } from '../opened-memory';
import { anyText, name, names, operation, pageSize } from '../operation';
import { currentTask, ownSession, writeTask } from '../work/current-task';
import { liveDrafts, pendingHandoffsOn, recordOfDraft, withIntent } from '../work/drafts';
import { editsOf, failuresOf, knownBlobs, snapshotOfSession } from '../work/session-work';

export type HandoffRow = Row &
  Omit<Handoff['data'], 'edits' | 'session' | 'task' | 'snapshot'> & { agent: string; isLive: boolean };

export const addHandoff = operation(
  {
    summary: z.optional(anyText),
    next: z.optional(anyText),
    task: z.optional(name),
    files: z.optional(names),
    to: z.optional(choice(['reviewer'])),
  },
  async (workspace, { summary, next, to, ...input }, caller) => {
    if (!summary && !next)
      throw new CtxError('usage', 'summary: required.', 'Say where things stand, or what is next.');
    const named = input.files?.map((file) => workspace.pathOf(file, 'files')) ?? [];
    const memory = await openMemory(workspace);
    const { store, place } = memory;
    const session = ownSession(memory, caller);
    const tree = await memory.tree();
    await workspace.withWritableJournal((journal) => journal.create());
    const edits = await editsOf(memory, session, tree);
    const open = (await currentTask(memory, session, input.task))?.task;
    const started =
      !open && !to && input.task ? writeTask(memory, input.task, { edits: knownBlobs(edits) }) : undefined;
    // One for the reviewer belongs to the branch, and outlasts the sessions of any task.
    const task = to ? undefined : (open?.id ?? started?.id);
    const handoff = create('handoff', newId(), {
      to,
      task,
      title: open?.data.title ?? input.task,
      summary,
      next,
      files: unique([...edits.keys(), ...named]),
      edits: knownBlobs(edits),
      snapshot: snapshotOfSession(memory, undefined, tree),
      commands: commandResultsOf(runsOf(session)),
      failures: failuresOf(memory, session),
      session: session?.id,
      ...verify('partial', standingOf(store.events.checksAt(place.checkout, tree.digest)), runsOf(session)),
    });
    // Handoffs that name no task may be about different things, so they do not replace each other.
    const older = pendingHandoffsOn(store, place).filter(({ data }) =>
      to ? data.to === to : task !== undefined || data.draft,
    );
    await workspace.write(
      [...(started ? [started.draft] : []), handoff, ...replaceHandoffs(older, { task, draft: false })],
      caller,
      true,
    );
    const travels = !to
      ? ''
      : memory.policy.sharesKind('handoff')
        ? ' `ctx sync` takes it to the reviewer.'
        : ' The policy does not let handoffs be shared.';
    return { id: handoff.id, text: `Saved handoff [${shortId(handoff.id)}] in ${placeName(memory)}.${travels}` };
  },
);

export const listHandoffs = operation(
  { all: z.optional(z.boolean()), limit: pageSize },
  async (workspace, { all, limit = 50 }) => {
    const memory = await openMemory(workspace);
    const { items, total } = await handoffRows(memory, all ? undefined : ['pending'], limit);
    const lines = items.map((row) => {
      const facts = [
        row.isLive ? 'session still open' : row.state,
        row.draft ? 'draft' : '',
        row.to ? `for the ${row.to}` : '',
        row.verification === 'contradicted' ? row.verification : '',
        row.mark,
        row.branch ?? '',
        ago(Date.parse(row.updated), memory.now),
      ];
      const next = row.next && row.summary ? `. Next: ${oneLine(row.next, 120)}` : '';
      return `[${shortId(row.id)}] ${oneLine(row.text, 160)}${next} (${oneLine(facts.filter(Boolean).join(', '))})`;
    });
    return { text: lines.join('\n') || 'No handoff is pending.', items, total };
  },
);

export const acceptHandoff = operation({ id: name }, async (workspace, { id }, caller) => {
  const memory = await openMemory(workspace);
  const handoff = await findHandoff(memory, id);
  const { title, summary, next, files, edits, snapshot } = withIntent(memory, handoff).data;
  const existing = memory.store.items.get(handoff.data.task, 'task');
  const task = writeTask(
    memory,
    existing ?? (title || oneLine(summary || next, 80)),
    {
      state: 'active',
      status: 'active',
      snapshot: Object.keys(snapshot.files).length > 0 ? snapshot : undefined,
      edits: { ...existing?.data.edits, ...edits },
      ...(next ? { next, nextAt: memory.now } : {}),
    },
    { files: files.slice(0, 20) },
  );
  await workspace.write(
    [task.draft, ...reviseHandoff(memory, handoff, { state: 'accepted', task: task.id })],
    caller,
    true,
  );
  const text = `Accepted [${shortId(handoff.id)}]: it is now the Work State [${shortId(task.id)}] in ${placeName(memory)}.`;
  return { id: handoff.id, state: 'accepted', task: task.id, text };
});

export const discardHandoff = operation({ id: name }, async (workspace, { id }, caller) => {
  const memory = await openMemory(workspace);
  const handoff = await findHandoff(memory, id);
  const summaries = memory.store.items
    .list({ kinds: ['summary'], task: handoff.data.task, limit: 50 })
    .filter(({ data }) => data.handoff === handoff.id)
    .map((summary) => revise(summary, { state: 'stale', retiredBecause: 'its handoff was discarded' }));
  await workspace.write([...reviseHandoff(memory, handoff, { state: 'discarded' }), ...summaries], caller, true);
  return {
    id: handoff.id,
    state: 'discarded',
    text: `Discarded [${shortId(handoff.id)}]. It no longer reaches the capsule.`,
  };
});

/** Stored handoffs, after the drafts of the sessions that are still open. */
export async function handoffRows(
  memory: Memory,
  states: string[] | undefined,
  limit: number,
): Promise<{ items: HandoffRow[]; total: number }> {
  const { items } = memory.store;
  const live = await liveDrafts(memory);
  const filter = { kinds: ['handoff'], states, sharedOn: states && (memory.place.branch ?? '') } as const;
  const found = items.list({ ...filter, limit });
  const stored = found.filter(({ id }) => !live.some((draft) => draft.id === id));
  const rows = [...live, ...stored].slice(0, limit).map((handoff) => handoffRowOf(memory, handoff));
  return {
    items: rows,
    total: live.length + items.count(filter) - (found.length - stored.length),
  };
}

export function handoffRowOf(memory: Memory, handoff: Handoff): HandoffRow {
  const { edits, session, task, snapshot, ...data } = withIntent(memory, handoff).data;
  return { ...rowOf(handoff), ...data, agent: handoff.by.agent, isLive: handoff.heads.length === 0 };
}

export async function findHandoff(memory: Memory, id: string): Promise<Handoff> {
  const item = await findItem(memory, id);
  if (item.kind === 'handoff') return item;
  throw new CtxError(
    'usage',
    `id: ${shortId(item.id)} is a ${item.kind}, not a handoff.`,
    '`ctx handoff list` shows the ids.',
  );
}

/** The draft of an open session has no record yet, so it is stored first. */
export function reviseHandoff(memory: Memory, handoff: Handoff, changes: Changes<'handoff'>): Draft[] {
  const session = memory.sessions.find(({ id }) => id === handoff.data.session);
  if (handoff.heads.length > 0 || !session) return [revise(handoff, changes)];
  const stored = recordOfDraft(memory, session, handoff);
  return [stored, revise({ ...handoff, heads: [stored.id!] }, changes)];
}
