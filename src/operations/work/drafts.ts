/** Draft handoffs: derived while a session is open, and stored once it is over so that they outlive its evidence. */
import { draftIdOf, draftOf, type Handoff, replaceHandoffs } from '../../continuity/handoffs';
import { runsOf, type Session, sessionsOf, statedRequest } from '../../continuity/sessions';
import { lostFiles } from '../../continuity/snapshot';
import { standingOf, verify } from '../../continuity/verification';
import { isSameLine } from '../../continuity/work-state';
import type { Event } from '../../model/events';
import { derivedId } from '../../model/ids';
import type { Draft, Place } from '../../model/record';
import { oneLine, unique } from '../../model/text';
import type { Store } from '../../store/store';
import type { Memory } from '../opened-memory';
import { editsOf, failuresOf, knownBlobs, snapshotOfSession } from './session-work';

/** Sessions stay in view this long after the next one began, so that a late call still finds its own. */
const SESSIONS_KEPT_IN_VIEW = 4;
/** Reading this many events from the database costs what reading one record from the journal does. */
const EVENTS_PER_RECORD_READ = 20;

export function readSessions(store: Store, checkout: string, now: number): Session[] {
  return sessionsOf(store.events.since(checkout, store.note(`sessions from ${checkout}`) ?? ''), now);
}

async function deriveDraft(memory: Memory, session: Session): Promise<Handoff | undefined> {
  const { store, place } = memory;
  // Only an open session can own what changed after its last event. For one that is over, that may be anybody's.
  const isLatest = memory.sessions.findLast((other) => other.lastActive >= session.lastActive) === session;
  const seesToday = isLatest && session.events.at(-1)?.kind !== 'end' && isSameLine(session.where, place);
  const lastSeen = session.events.findLast((event) => 'tree' in event.body && event.body.tree);
  const end = seesToday ? await memory.tree() : store.events.treeAt(lastSeen);
  const edits = await editsOf(memory, session, end);
  const task = store.items.get(session.task, 'task');
  const editedSince = !seesToday && session.events.some(({ kind, id }) => kind === 'edit' && id > (lastSeen?.id ?? ''));
  const checks = editedSince ? [] : store.events.checksAt(session.where.checkout, end?.digest);
  const snapshot = snapshotOfSession(memory, session, seesToday ? end : undefined);
  // Work that has been reset since is no edit any more, but is what the handoff is there to save.
  const before = store.events.treeAt(session.baseline)?.changed ?? {};
  const lost = end ? lostFiles(snapshot, end).filter((file) => before[file] !== snapshot.files[file]?.blob) : [];
  return draftOf(session, {
    snapshot,
    title: task?.data.title ?? oneLine(statedRequest(session) ?? '', 200),
    intent: task ? undefined : session.prompted,
    task: task?.id,
    files: unique([...edits.keys(), ...lost]),
    edits: knownBlobs(edits),
    failures: failuresOf(memory, session),
    ...verify('partial', standingOf(checks), runsOf(session)),
  });
}

/** The drafts of the sessions that are still open, where they have not been reviewed or stored as they stand. */
export async function liveDrafts(memory: Memory): Promise<Handoff[]> {
  const open = memory.sessions.filter((session) => session.state === 'open' && needsDraft(memory.store, session));
  const drafts = await Promise.all(open.map((session) => deriveDraft(memory, session)));
  return drafts.filter((draft) => draft !== undefined);
}

/** The record that stores a draft, or brings a stored one up to date. */
export function recordOfDraft({ store }: Memory, session: Session, draft: Handoff): Draft {
  const stored = store.items.get(draft.id, 'handoff');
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
export function withIntent({ store }: Memory, handoff: Handoff): Handoff {
  const title = handoff.data.title || store.events.get(handoff.data.intent ?? '', 'start')?.body.request;
  return title ? { ...handoff, data: { ...handoff.data, title } } : handoff;
}

export function pendingHandoffsOn(store: Store, place: Place): Handoff[] {
  return store.items
    .list({ kinds: ['handoff'], states: ['pending'], branches: [place.branch ?? ''], limit: 50 })
    .filter((handoff) => isSameLine(handoff.where, place));
}

export async function storeDrafts(memory: Memory): Promise<void> {
  const { store, workspace, place, now } = memory;
  for (const checkout of store.events.checkouts()) {
    const isHere = checkout === place.checkout;
    const sessions = isHere ? memory.sessions : readSessions(store, checkout, now);
    const view = isHere ? memory : { ...memory, sessions, place: { checkout: '' } };
    for (const session of sessions.filter(({ state }) => state === 'ended')) {
      const seen = `drafted ${versionIdOf(session)}`;
      if (store.note(seen) || !needsDraft(store, session)) continue;
      const draft = await deriveDraft(view, session);
      if (draft) {
        const older = pendingHandoffsOn(store, draft.where).filter((other) => other.updated <= draft.updated);
        const replaced = replaceHandoffs(older, { id: draft.id, task: draft.data.task, draft: true });
        await workspace.write([recordOfDraft(view, session, draft), ...replaced], { agent: 'ctx' });
        await workspace.store();
      } else store.setNote(seen, '1');
    }
    moveView(store, checkout, sessions);
  }
}

function needsDraft({ items }: Store, session: Session): boolean {
  const stored = items.get(draftIdOf(session), 'handoff');
  const isWork = (event: Event): boolean =>
    event.kind === 'run' || (event.kind === 'edit' && event.body.paths.length > 0);
  const isReviewed = stored && (stored.data.state !== 'pending' || stored.data.isEdited || stored.data.next !== '');
  if (isReviewed && !session.events.some((event) => isWork(event) && event.time > stored.updated)) return false;
  return !items.isKnown(versionIdOf(session)) && !items.isForgotten(draftIdOf(session));
}

function versionIdOf(session: Session): string {
  const last = session.events.findLast(
    (event) => event.kind === 'run' || event.kind === 'edit' || event.kind === 'end',
  );
  return derivedId(last?.id ?? session.id, `draft ${session.id}`);
}

/** Lets later reads start at a session that no earlier one reaches past, so that they make out the same sessions. */
function moveView(store: Store, checkout: string, sessions: readonly Session[]): void {
  let reach = '';
  let from: string | undefined;
  for (const session of sessions.slice(0, Math.max(0, sessions.length - SESSIONS_KEPT_IN_VIEW + 1))) {
    if (reach && reach < session.id) from = session.id;
    if (session.state === 'open') break;
    const last = session.events.at(-1)?.id ?? '';
    if (last > reach) reach = last;
  }
  if (!from) return;
  store.setNote(`sessions from ${checkout}`, from);
  store.addWork(sessions.flatMap(({ events }) => events).filter(({ id }) => id < from).length / EVENTS_PER_RECORD_READ);
}
