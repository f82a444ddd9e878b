import { isUtf8 } from 'node:buffer';
import * as path from 'node:path';
import { errnoOf } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { redact } from '../../model/redact';
import { readBytes, statOf } from '../../repo/files';
import { type Content, Contents } from '../../store/contents';
import type { Policy } from '../../store/policy';
import type { Workspace } from '../workspace';

/** Keeps the present text of changed files, so that what changes next can be shown. Without it, a diff is missing. */
export function keepContents(workspace: Workspace, policy: Policy, changed: Record<string, string>): void {
  if (!workspace.journal.isWritable() || !workspace.journal.exists()) return;
  const mask = policy.maskFor('keeping');
  const contents = new Contents(workspace.journal);
  for (const [file, blob] of Object.entries(changed).slice(0, LIMITS.keptFiles)) {
    if (blob === '' || contents.has(blob)) continue;
    const absolute = path.join(workspace.checkout.root, file);
    const stat = statOf(absolute);
    const bytes = stat?.isFile() && stat.size <= LIMITS.keptFileBytes ? readBytes(absolute) : undefined;
    if (!bytes || bytes.includes(0)) continue;
    const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const clean = redact(mask?.(text) ?? text);
    put(
      contents,
      blob,
      clean === text ? { bytes, isRedacted: false } : { bytes: Buffer.from(clean, encoding), isRedacted: true },
    );
  }
}

/** What this follows is saved already, so a disk that has just filled up must not fail it. */
function put(contents: Contents, blob: string, content: Content): void {
  try {
    contents.put(blob, content);
  } catch (error) {
    if (errnoOf(error) === undefined) throw error;
  }
}
