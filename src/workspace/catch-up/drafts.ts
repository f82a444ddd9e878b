/** Stores the draft handoff of each session that has ended unfinalized, so that it outlives that session's evidence. */
import { replaceHandoffs } from '../../continuity/handoffs';
import { derivedId } from '../../model/ids';
import type { NewRecord } from '../../model/record';
import type { View } from '../view';
import { deriveDraft, needsDraft, pendingHandoffsOn, recordOfDraft } from '../work/drafts';

export async function storeDrafts(view: View, conclude: (records: NewRecord[]) => Promise<void>): Promise<void> {
  const { store, place, now } = view;
  for (const session of store.sessions.undrafted(now)) {
    // Today's tree says nothing of another checkout's work.
    const there = session.where.checkout === place.checkout ? view : { ...view, place: { checkout: '' } };
    const draft = needsDraft(store.items, session) ? await deriveDraft(there, session) : undefined;
    if (draft) {
      const record = recordOfDraft(store.items, session, draft);
      const older = pendingHandoffsOn(store, draft.where).filter((other) => other.updated <= draft.updated);
      const replaced = replaceHandoffs(older, { id: draft.id, task: draft.data.task, draft: true });
      await conclude([record, ...replaced.map((change) => ({ ...change, id: derivedId(record.id, change.of!) }))]);
    }
    store.sessions.markDrafted(session.id);
    store.addWork(1);
  }
}
