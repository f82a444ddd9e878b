/** What the fields of a record hold, whatever its kind. Sharing and masking go by these names. */
import { type CtxRecord, type Fields } from './record';

/** What people, agents and tools wrote, as opposed to ids, states and hashes. */
const FREE_TEXT = new Set(
  `text reason title summary next hypothesis discarded risks verified unverified retiredBecause tags tasks basis gaps
   detail message tests command commands passed workedInstead key via filters diff output request subject`.split(/\s+/),
);
const PATHS = new Set('files claimedFiles entryFiles area folder file path targets'.split(' '));
/** Maps whose keys are paths. */
const BY_PATH = new Set(['anchors', 'edits']);
const COMMANDS = new Set(['command', 'commands', 'passed', 'workedInstead']);

export function mapFreeText<R extends Pick<CtxRecord, 'body' | 'add' | 'detail'>>(
  record: R,
  change: (text: string) => string,
): R {
  const mapped = <T>(value: T, name = ''): T => {
    if (typeof value === 'string') return (FREE_TEXT.has(name) ? change(value) : value) as T;
    if (Array.isArray(value)) return value.map((entry: unknown) => mapped(entry, name)) as T;
    if (typeof value !== 'object' || value === null || BY_PATH.has(name) || name === 'changed') return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapped(field, key)])) as T;
  };
  return { ...record, body: mapped(record.body), add: mapped(record.add), detail: mapped(record.detail) };
}

export function pathsIn(fields: unknown): string[] {
  return collect(fields, (name, value) =>
    BY_PATH.has(name) && typeof value === 'object' ? Object.keys(value ?? {}) : PATHS.has(name) ? value : undefined,
  );
}

export function commandsIn(fields: unknown): string[] {
  return collect(fields, (name, value) => (COMMANDS.has(name) ? value : undefined));
}

/** Whether a stored path stays in the working tree on every platform. */
export function staysInside(path: string): boolean {
  return !/^([/\\~]|[a-z]:)|(^|[/\\])(\.\.|\.git)([/\\]|$)|\0/i.test(path);
}

/** Leaves out the paths that lead elsewhere, such as that of a library in a stack trace. */
export function withPathsInside<T>(value: T, name = ''): T {
  const isOutside = (entry: unknown): boolean => PATHS.has(name) && typeof entry === 'string' && !staysInside(entry);
  if (Array.isArray(value)) return value.filter((entry) => !isOutside(entry)).map((one) => withPathsInside(one)) as T;
  if (isOutside(value)) return (name === 'file' ? null : '.') as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).filter(([key]) => !BY_PATH.has(name) || staysInside(key));
  return Object.fromEntries(entries.map(([key, field]) => [key, withPathsInside(field, key)])) as T;
}

export function depthOf(value: unknown, limit: number): number {
  if (typeof value !== 'object' || value === null || limit === 0) return 0;
  let deepest = 0;
  for (const name in value) deepest = Math.max(deepest, depthOf((value as Fields)[name], limit - 1));
  return 1 + deepest;
}

function collect(value: unknown, pick: (name: string, value: unknown) => unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, field]) => [
    ...[pick(name, field)].flat().filter((entry) => typeof entry === 'string'),
    ...(BY_PATH.has(name) ? [] : collect(field, pick)),
  ]);
}
