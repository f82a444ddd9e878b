/** What restoring a snapshot would do to each file. It reads, and changes nothing. */
import { isUtf8 } from 'node:buffer';
import type { Snapshot } from '../../continuity/snapshot';
import { outlineOf } from '../../map/symbols';
import { LIMITS } from '../../model/limits';
import { redact } from '../../model/redact';
import { decodeText } from '../../model/text';
import { readBytes, statOf } from '../../repo/files';
import { blobsAt, neverCommitted, readCommitted } from '../../repo/history';
import { isInternal, resolveStored } from '../../repo/paths';
import { blobIdOf } from '../../repo/tree';
import type { Content } from '../../store/contents';
import { diffOfTexts } from '../capture/diffs';
import type { Reads } from '../view';

export interface SnapshotFile {
  path: string;
  action: 'present' | 'restore' | 'merge' | 'delete' | 'conflict' | 'left-out';
  reason: string;
  /** What the interrupted work changed. */
  diff: string;
  /** It parsed before that work, and does not with it. */
  isHalfWritten: boolean;
}

export interface PlannedFile extends SnapshotFile {
  before: string;
  after: string;
  /** What is on the disk now, and what should be. Undefined is no file. */
  current?: Buffer;
  result?: Buffer;
  isDamaged?: boolean;
  isExecutable?: boolean;
}

const DIFF_CHARACTERS = 20_000;
const NOT_KEPT = `not kept: it is binary, larger than ${LIMITS.keptFileBytes / 1024} KB, past the first ${LIMITS.keptFiles} files, or has expired`;

export async function planRestore(
  view: Reads<'checkout' | 'policy' | 'tree' | 'contents'>,
  { files, excluded }: Snapshot,
): Promise<PlannedFile[]> {
  const planned: PlannedFile[] = [];
  for (const [file, version] of Object.entries(files)) planned.push(await planFile(view, file, version));
  return [...planned, ...excluded.map((name) => leftOut(name, 'excluded from memory'))];
}

export function shown({ path: file, action, reason, diff, isHalfWritten }: PlannedFile): SnapshotFile {
  return { path: file, action, reason, diff, isHalfWritten };
}

export async function isHalfWritten(file: string, before: string, after: string): Promise<boolean> {
  return (await outlineOf(file, after))?.hasErrors === true && !(await outlineOf(file, before))?.hasErrors;
}

function leftOut(file: string, reason: string): PlannedFile {
  return { path: file, action: 'left-out', reason, diff: '', isHalfWritten: false, before: '', after: '' };
}

async function planFile(
  view: Reads<'checkout' | 'policy' | 'tree' | 'contents'>,
  file: string,
  { blob, commit }: Snapshot['files'][string],
): Promise<PlannedFile> {
  const { checkout, contents } = view;
  const absolute = resolveStored(checkout.root, file);
  const stat = absolute === undefined ? undefined : statOf(absolute);
  if (absolute === undefined || isInternal(file.toLowerCase()) || stat?.isFile() === false)
    return leftOut(file, 'not a plain file of this repository');
  if (view.policy.excludesPath(file)) return leftOut(file, 'excluded from memory');

  const today = await view.tree();
  const blobNow = today.files.get(file) ?? (stat ? 'ignored' : '');
  const isPresent =
    blobNow === blob ||
    (blob !== '' &&
      today.head !== undefined &&
      today.head !== commit &&
      (await neverCommitted(checkout, commit, today.head, { [file]: blob })).length === 0);
  const kept = blob === '' ? undefined : contents.get(blob);

  const baseBlob = (await blobsAt(checkout, commit, [file])).get(file) ?? '';
  const before = baseBlob === '' ? '' : await readCommitted(checkout, commit, file);
  const content = typeof kept === 'object' ? withCommittedSecrets(kept, before ?? '', blob) : undefined;
  const after = content ? decodeText(content.bytes) : '';
  const isKnown = before !== undefined && (blob === '' || content !== undefined);
  const described = {
    path: file,
    isExecutable: content?.isExecutable,
    before: before ?? '',
    after,
    diff: isKnown ? await diffOfTexts(file, before, after, DIFF_CHARACTERS) : '',
    isHalfWritten: isKnown && blob !== '' && (await isHalfWritten(file, before, after)),
    current: stat && stat.size <= LIMITS.hashedFileBytes ? readBytes(absolute) : undefined,
  };
  const outcome = (action: SnapshotFile['action'], reason: string, result?: Buffer): PlannedFile => ({
    ...described,
    action,
    reason,
    result,
  });

  if (isPresent) return outcome('present', 'already here');
  if (kept === 'damaged')
    return { ...outcome('conflict', 'its snapshot is damaged: the checksum does not match'), isDamaged: true };
  if (content?.isRedacted) return outcome('left-out', 'it held a secret');
  if (blob !== '' && !content) return outcome('left-out', NOT_KEPT);
  if (blobNow === baseBlob)
    return content
      ? outcome('restore', baseBlob ? 'unchanged since' : 'a new file', content.bytes)
      : outcome('delete', 'that work deleted it');
  if (!content) return outcome('conflict', 'that work deleted it, and it has been edited since');
  if (!stat) return outcome('conflict', 'it has been deleted since');
  if (before === undefined || !described.current || !isUtf8(described.current) || !isUtf8(content.bytes)) {
    return outcome('conflict', 'it has been edited since, and cannot be merged as text');
  }
  const merged = await merge(described.current.toString(), before, after);
  if (typeof merged === 'number') return outcome('conflict', `edited since, at the same place (line ${merged})`);
  return merged === described.current.toString()
    ? outcome('present', 'already here')
    : outcome('merge', 'merges with newer edits', Buffer.from(merged));
}

/** A line that was committed with its secret is no news, and is taken from the commit. The blob id proves the result. */
function withCommittedSecrets(kept: Content, committed: string, blob: string): Content {
  if (!kept.isRedacted) return kept;
  const originals = new Map<string, string[]>();
  for (const line of committed.split(/\r?\n/)) {
    const clean = redact(line);
    if (clean !== line) originals.set(clean, [...(originals.get(clean) ?? []), line]);
  }
  const text = kept.bytes.toString().replace(/[^\r\n]+/g, (line) => originals.get(line)?.shift() ?? line);
  const isExact = [text, text.replaceAll('\r\n', '\n')].some((one) => blobIdOf(Buffer.from(one)) === blob);
  return isExact ? { ...kept, bytes: Buffer.from(text), isRedacted: false } : kept;
}

/** The merged text in the current file's line endings, or the line of the first conflict. */
async function merge(current: string, base: string, saved: string): Promise<string | number> {
  const { diff3Merge } = await import('node-diff3');
  const [ours, original, theirs] = [current, base, saved].map((text) => text.split(/\r?\n/)) as [
    string[],
    string[],
    string[],
  ];
  const regions = diff3Merge(ours, original, theirs, { excludeFalseConflicts: true });
  const conflict = regions.find((region) => region.conflict)?.conflict;
  return conflict
    ? conflict.aIndex + 1
    : regions.flatMap((region) => region.ok ?? []).join(current.includes('\r\n') ? '\r\n' : '\n');
}
