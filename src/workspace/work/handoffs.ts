/** Handoffs as people review them: the stored ones, and the drafts of sessions that are still open. */
import { type Row, rowOf } from '../../continuity/facts';
import type { Handoff } from '../../continuity/handoffs';
import type { Snapshot } from '../../continuity/snapshot';
import { CtxError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { type Changes, revise } from '../../model/items';
import type { NewRecord } from '../../model/record';
import { findItem } from '../items/find-item';
import type { Reads, View } from '../view';
import { liveDrafts, recordOfDraft, withIntent } from './drafts';

export type HandoffRow = Row &
  Omit<Handoff['data'], 'edits' | 'session' | 'task' | 'snapshot'> & { agent: string; isLive: boolean };

/** Stored handoffs, after the drafts of the sessions that are still open. */
export async function handoffRows(
  view: View,
  states: string[] | undefined,
  limit: number,
): Promise<{ items: HandoffRow[]; total: number }> {
  const { items } = view.store;
  const live = await liveDrafts(view);
  const filter = { kinds: ['handoff'], states, sharedOn: states && (view.place.branch ?? '') } as const;
  const found = items.list({ ...filter, limit });
  const stored = found.filter(({ id }) => !live.some((draft) => draft.id === id));
  const rows = [...live, ...stored].slice(0, limit).map((handoff) => handoffRowOf(view, handoff));
  return {
    items: rows,
    total: live.length + items.count(filter) - (found.length - stored.length),
  };
}

export function handoffRowOf(view: Reads<'store'>, handoff: Handoff): HandoffRow {
  const { edits, session, task, snapshot, ...data } = withIntent(view.store.events, handoff).data;
  return { ...rowOf(handoff), ...data, agent: handoff.by.agent, isLive: handoff.heads.length === 0 };
}

export async function findHandoff(view: View, id: string): Promise<Handoff> {
  const item = await findItem(view, id);
  if (item.kind === 'handoff') return item;
  throw new CtxError(
    'usage',
    `id: ${shortId(item.id)} is a ${item.kind}, not a handoff.`,
    '`ctx handoff list` shows the ids.',
  );
}

/** The draft of an open session has no record yet, so it is stored first. */
export function reviseHandoff(
  view: Reads<'store' | 'now'>,
  handoff: Handoff,
  changes: Changes<'handoff'>,
): NewRecord[] {
  const session = view.store.sessions.get(handoff.data.session, view.now);
  if (handoff.heads.length > 0 || !session) return [revise(handoff, changes)];
  const stored = recordOfDraft(view.store.items, session, handoff);
  return [stored, revise({ ...handoff, heads: [stored.id] }, changes)];
}

export async function findSnapshot(view: View, typed: string): Promise<{ id: string; snapshot: Snapshot }> {
  const item = await findItem(view, typed);
  if (item.kind === 'handoff' || item.kind === 'task') return { id: item.id, snapshot: item.data.snapshot };
  throw new CtxError('usage', `id: ${shortId(item.id)} is a ${item.kind}.`, 'Name a handoff or a task.');
}
