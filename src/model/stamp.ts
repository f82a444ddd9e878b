import { newId, timeOfId } from './ids';
import { type Author, type CtxRecord, type Draft, FORMAT_VERSION, type Place } from './record';
import { redact } from './redact';

/** Turns a draft into a record. Every write passes through here, so this is where secrets are taken out. */
export function stamp(draft: Draft, by: Author, where: Place): CtxRecord {
  const id = draft.id ?? newId();
  return {
    v: FORMAT_VERSION,
    id,
    kind: draft.kind,
    at: draft.at ?? new Date(timeOfId(id)).toISOString(),
    by: redacted(draft.by ?? by),
    where: draft.where ?? where,
    of: draft.of,
    after: draft.after,
    body: redacted(draft.body),
    add: redacted(draft.add),
    detail: redacted(draft.detail),
  };
}

function redacted<T>(value: T): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) return value.map(redacted) as T;
  if (typeof value !== 'object' || value === null) return value;
  const defined = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(defined.map(([name, field]) => [name, redacted(field)])) as T;
}
