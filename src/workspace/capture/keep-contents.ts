import { isUtf8 } from 'node:buffer';
import * as path from 'node:path';
import { errnoOf } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { redact } from '../../model/redact';
import { decodeText } from '../../model/text';
import { readBytes, statOf } from '../../repo/files';
import { type Content, Contents } from '../../store/contents';
import type { Policy } from '../../store/policy';
import type { Workspace } from '../workspace';
import { maskOfEnvFiles } from './private-text';
import { noteUnseen, unseenIn } from './unseen';

/** Keeps the present text of changed files, so that what changes next can be shown. Without it, a diff is missing. */
export function keepContents(workspace: Workspace, policy: Policy, changed: Record<string, string>): void {
  if (!workspace.journal.isWritable() || !workspace.journal.exists() || workspace.isPaused()) return;
  const mask = policy.maskFor('keeping');
  const contents = new Contents(workspace.journal);
  const unseen = unseenIn(workspace);
  const withheld = unseen.files.filter((file) => Object.hasOwn(changed, file));
  if (withheld.length < unseen.files.length) noteUnseen(workspace, { ...unseen, files: withheld });
  const wanted = Object.entries(changed)
    .slice(0, LIMITS.keptFiles)
    .filter(([file, blob]) => blob !== '' && !withheld.includes(file) && !contents.has(blob));
  const maskEnv = wanted.length > 0 ? maskOfEnvFiles(workspace.checkout.root, policy) : undefined;
  for (const [file, blob] of wanted) {
    const absolute = path.join(workspace.checkout.root, file);
    const stat = statOf(absolute);
    const bytes = stat?.isFile() && stat.size <= LIMITS.keptFileBytes ? readBytes(absolute) : undefined;
    if (!stat || !bytes || decodeText(bytes).includes('\0')) continue;
    // Latin-1 gives back every byte of a text in an encoding that is not known.
    const encoding = isUtf8(bytes) || bytes.includes(0) ? 'utf8' : 'latin1';
    const text = bytes.includes(0) ? decodeText(bytes) : bytes.toString(encoding);
    const masked = mask?.(text) ?? text;
    const clean = redact(maskEnv?.(masked) ?? masked);
    const isRedacted = clean !== text;
    put(contents, blob, {
      bytes: isRedacted ? Buffer.from(clean, encoding) : bytes,
      isRedacted,
      isExecutable: (stat.mode & 0o100) !== 0,
    });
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
