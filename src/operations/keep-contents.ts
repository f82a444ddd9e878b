import { isUtf8 } from 'node:buffer';
import * as path from 'node:path';
import { LIMITS } from '../model/limits';
import { redact } from '../model/redact';
import { readBytes, statOf } from '../repo/files';
import { Contents } from '../store/contents';
import type { Workspace } from './workspace';

/** Keeps the present text of changed files, so that what changes next can be shown. Without it, a diff is missing. */
export function keepContents(workspace: Workspace, changed: Record<string, string>): void {
  if (!workspace.journal.isWritable() || !workspace.journal.exists()) return;
  const contents = new Contents(workspace.journal);
  for (const [file, blob] of Object.entries(changed).slice(0, LIMITS.keptFiles)) {
    if (blob === '' || contents.has(blob)) continue;
    const absolute = path.join(workspace.checkout.root, file);
    const stat = statOf(absolute);
    const bytes = stat?.isFile() && stat.size <= LIMITS.keptFileBytes ? readBytes(absolute) : undefined;
    if (!bytes || bytes.includes(0)) continue;
    const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const clean = redact(text);
    contents.put(
      blob,
      clean === text ? { bytes, isRedacted: false } : { bytes: Buffer.from(clean, encoding), isRedacted: true },
    );
  }
}
