/**
 * A hash of every path that a lesson was ever anchored to. It lets a hook skip the database for all other files.
 * An entry that no longer holds costs only a query.
 */
import { appendFileSync } from 'node:fs';
import { movedKeysOf } from '../model/describe';
import { nameFor } from '../model/ids';
import type { CtxRecord } from '../model/record';
import { readText } from '../repo/files';

const KINDS = ['decision', 'constraint', 'note'];

export function noteAnchors(file: string, records: readonly CtxRecord[]): void {
  const paths = records.flatMap(({ kind, body }) =>
    KINDS.includes(kind) && Array.isArray(body.files) ? body.files : [],
  );
  if (paths.length > 0)
    appendFileSync(
      file,
      [...new Set(paths.flatMap((path) => [path, ...movedKeysOf(path, undefined)]))].map(entryOf).join(''),
      { mode: 0o600 },
    );
}

export function mayBeAnchored(file: string, paths: readonly string[]): string[] {
  const entries = readText(file) ?? '';
  return paths.filter((path) =>
    [...withFolders(path), ...movedKeysOf(path, undefined)].some((one) => entries.includes(entryOf(one))),
  );
}

/** A lesson about a folder is about every file in it. */
export function withFolders(path: string): string[] {
  const segments = path.split('/');
  return segments.map((_, index) => segments.slice(0, segments.length - index).join('/'));
}

function entryOf(path: string): string {
  return `${nameFor(path).slice(-7)}\n`;
}
