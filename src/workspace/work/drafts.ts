/** Draft handoffs: derived while a session is open, and stored once it is over so that they outlive its evidence. */
import { draftIdOf, draftOf, type Handoff } from '../../continuity/handoffs';
import { runsOf, statedRequest } from '../../continuity/sessions';
import { lostFiles } from '../../continuity/snapshot';
import { standingOf, verify } from '../../continuity/verification';
import { isSameLine } from '../../continuity/work-state';
import type { Event } from '../../model/events';
import { derivedId } from '../../model/ids';
import type { NewRecord, Place } from '../../model/record';
import type { Session } from '../../model/session';
import { oneLine, unique } from '../../model/text';
import type { EventQueries } from '../../store/event-queries';
import type { ItemQueries } from '../../store/item-queries';
import type { Store } from '../../store/store';
import type { View } from '../view';
import { editsOf, failuresOf, knownBlobs, snapshotOfSession } from './session-work';

export async function deriveDraft(view: View, session: Session): Promise<Handoff | undefined> {
  const { store, place } = view;
  // Only an open session can own what changed after its last event. For one that is over, that may be anybody's.
  const isLatest = store.sessions.isLatest(session);
  const seesToday = isLatest && session.last.kind !== 'end' && isSameLine(session.where, place);
  const lastSeen = session.events.findLast((event) => 'tree' in event.body && event.body.tree);
  const end = seesToday ? await view.tree() : store.events.treeAt(lastSeen);
  const edits = await editsOf(view, session, end);
  const task = store.items.get(session.task, 'task');
  const editedSince = !seesToday && session.events.some(({ kind, id }) => kind === 'edit' && id > (lastSeen?.id ?? ''));
  const checks = editedSince ? [] : store.events.checksAt(session.where.checkout, end?.digest);
  const snapshot = snapshotOfSession(view, session, seesToday ? end : undefined);
  // Work that has been reset since is no edit any more, but is what the handoff is there to save.
  const before = store.events.treeOf(session.baseline)?.changed ?? {};
  const lost = end ? lostFiles(snapshot, end).filter((file) => before[file] !== snapshot.files[file]?.blob) : [];
  return draftOf(session, {
    snapshot,
    title: task?.data.title ?? oneLine(statedRequest(session) ?? '', 200),
    intent: task ? undefined : session.prompted,
    task: task?.id,
    files: unique([...edits.keys(), ...lost]),
    edits: knownBlobs(edits),
    failures: failuresOf(store.items, session),
    ...verify('partial', standingOf(checks), runsOf(session)),
  });
}

/** The drafts of the sessions that are still open, where they have not been reviewed or stored as they stand. */
export async function liveDrafts(view: View): Promise<Handoff[]> {
  const { sessions, items } = view.store;
  const open = sessions.open(view.place.checkout, view.now).filter((session) => needsDraft(items, session));
  const drafts = await Promise.all(open.map((session) => deriveDraft(view, session)));
  return drafts.filter((draft) => draft !== undefined);
}

/** The record that stores a draft, or brings a stored one up to date. */
export function recordOfDraft(items: ItemQueries, session: Session, draft: Handoff): NewRecord & { id: string } {
  const stored = items.get(draft.id, 'handoff');
  const after = stored?.heads;
  // What a person wrote into it outlasts more work by its session.
  const { next, summary, isEdited } = stored?.data ?? draft.data;
  return {
    id: versionIdOf(session),
    kind: 'handoff',
    of: draft.id,
    after,
    by: draft.by,
    where: draft.where,
    body: { ...draft.data, next, ...(isEdited ? { summary, isEdited } : {}) },
  };
}

/** Shows a draft under the prompt that its session began with. The result is for reading, never for storing. */
export function withIntent(events: EventQueries, handoff: Handoff): Handoff {
  const title = handoff.data.title || events.get(handoff.data.intent ?? '', 'start')?.body.request;
  return title ? { ...handoff, data: { ...handoff.data, title } } : handoff;
}

export function pendingHandoffsOn(store: Store, place: Place): Handoff[] {
  return store.items
    .list({ kinds: ['handoff'], states: ['pending'], branches: [place.branch ?? ''], limit: 50 })
    .filter((handoff) => isSameLine(handoff.where, place));
}

export function needsDraft(items: ItemQueries, session: Session): boolean {
  const stored = items.get(draftIdOf(session), 'handoff');
  const isWork = (event: Event): boolean =>
    event.kind === 'run' || (event.kind === 'edit' && event.body.paths.length > 0);
  const isReviewed = stored && (stored.data.state !== 'pending' || stored.data.isEdited || stored.data.next !== '');
  if (isReviewed && !session.events.some((event) => isWork(event) && event.time > stored.updated)) return false;
  // Version 0.1.0 also derived the id from the session's first event, which may expire before its last.
  const ids = [versionIdOf(session), versionIdOf(session, `draft ${session.id}`)];
  return !ids.some((id) => items.isKnown(id)) && !items.isForgotten(draftIdOf(session));
}

function versionIdOf(session: Session, purpose = 'draft version'): string {
  const last = session.events.findLast(
    (event) => event.kind === 'run' || event.kind === 'edit' || event.kind === 'end',
  );
  return derivedId(last?.id ?? session.id, purpose);
}
