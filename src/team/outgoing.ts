/** What is left of a record when it leaves this machine. */
import { mapFreeText, withPathsInside } from '../model/fields';
import { ELSEWHERE } from '../model/origin';
import { type CtxRecord, type Fields, subjectOf } from '../model/record';
import type { TeamKey } from './keyring';
import { seal } from './seal';
import type { Parcel } from './transport';

/** These rest on evidence that only this machine has, or are one person's own choice. */
const LOCAL_FIELDS =
  'pinned snapshot session intent gaps gapsAt compliance digest request editedFirstFile noteFile'.split(' ');

/** `localPaths` maps each folder of this machine to what stands for it. `mask` applies the policy's patterns. */
export function forSharing(
  record: CtxRecord,
  localPaths: ReadonlyMap<string, string>,
  mask: (text: string) => string,
): CtxRecord {
  const clean = (text: string): string => mask(withoutFolders(text, localPaths));
  const { v, id, kind, at, by, where, of, after, body, add } = mapFreeText(withoutLocalFields(record), clean);
  // A first record clears nothing, so its empty fields would only be noise in a diff.
  const said = of ? body : Object.fromEntries(Object.entries(body).filter(([, value]) => !isEmpty(value)));
  const extension = add && !isEmpty(add) ? withPathsInside(add) : undefined;
  return { kind, body: withPathsInside(said), add: extension, by: { agent: by.agent }, at, where, id, of, after, v };
}

/** Both directions pass through here, since a sender need not be ctx. */
export function withoutLocalFields(record: CtxRecord): CtxRecord {
  const stripped = (fields: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fields)
        .filter(([name]) => !LOCAL_FIELDS.includes(name))
        .map(([name, value]) => [name, value && strippedField(name, value)]),
    );
  return {
    ...record,
    by: { agent: record.by.agent },
    where: { ...record.where, checkout: ELSEWHERE },
    body: stripped(record.body),
    add: record.add && stripped(record.add),
    detail: undefined,
  };
}

export function parcelOf(record: CtxRecord, key: TeamKey | undefined): Parcel {
  return { id: record.id, subject: subjectOf(record), text: JSON.stringify(key ? seal(record, key) : record) };
}

function strippedField(name: string, value: unknown): unknown {
  const withoutDiff = ({ diff, ...change }: Fields): Fields => change;
  if (name === 'place' || name === 'lastPlace') return { ...(value as Fields), checkout: ELSEWHERE };
  if (name === 'fix') return withoutDiff(value as Fields);
  return name === 'attempts' && Array.isArray(value) ? value.map((entry: Fields) => withoutDiff(entry ?? {})) : value;
}

function withoutFolders(text: string, localPaths: ReadonlyMap<string, string>): string {
  if (!/[/\\]/.test(text)) return text;
  let result = text;
  for (const [folder, standIn] of localPaths) {
    const segments = folder.split(/[/\\]/).map((segment) => segment.replace(/\W/g, '\\$&'));
    result = result.replace(new RegExp(`${segments.join('(?:/|\\\\{1,2})')}(?![\\w-])`, 'gi'), standIn);
  }
  return result;
}

function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === '' || value === null;
  return Object.values(value).every((field) => Array.isArray(field) && field.length === 0);
}
