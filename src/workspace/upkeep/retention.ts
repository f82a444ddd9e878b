import { ITEM_KINDS } from '../../model/items';
import { DAY, LIMITS } from '../../model/limits';
import { batchesOf } from '../../model/text';
import type { Policy } from '../../store/policy';
import type { Store } from '../../store/store';
import type { Call } from '../call';
import { write } from '../write';
import { logAction } from './audit-log';

/** Forgets, on this machine alone, the items that the user's policy keeps no longer. Returns whether there were any. */
export async function expireDurable(call: Call, store: Store, policy: Policy, now: number): Promise<boolean> {
  const ids = ITEM_KINDS.flatMap((kind) => {
    const days = policy.retentionOf(kind, 'keeping');
    return days === Infinity || policy.obstacle ? [] : store.items.idleSince(kind, now - days * DAY);
  });
  if (!policy.obstacle) ids.push(...store.items.unacceptedSince(now - policy.retentionOf('story', 'keeping') * DAY));
  if (ids.length === 0) return false;
  const tombstones = batchesOf(ids, LIMITS.tombstoneIds).map((some) => ({
    kind: 'tombstone',
    body: { ids: some, expired: true },
  }));
  await write(call, tombstones, { agent: 'ctx' });
  logAction(call, { agent: 'ctx' }, 'forget', { expired: ids.length });
  return true;
}
