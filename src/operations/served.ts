/** What a session has been told, so that it is not told again. */
import { hashesOf, type Line, revisionOf } from '../continuity/capsule';
import type { Draft } from '../model/record';
import type { Memory } from './memory';

const EVENTS_SEARCHED = 200;

export function servedDraft(lines: readonly Line[], isWhole: boolean): Draft {
  const hashes = hashesOf(lines);
  return {
    kind: 'served',
    body: isWhole ? { lines: hashes, revision: revisionOf(hashes), reset: true } : { lines: hashes },
  };
}

/** Line hashes by key: the session's last whole capsule, and all that was added to it. */
export function servedTo({ store, place }: Memory, session: string | undefined): Record<string, string> {
  const events = store.events
    .latest(place.checkout, 'served', EVENTS_SEARCHED)
    .filter(({ by }) => by.session === session);
  const from = Math.max(
    0,
    events.findLastIndex(({ body }) => body.reset),
  );
  return Object.assign({}, ...events.slice(from).map(({ body }) => body.lines)) as Record<string, string>;
}
