import { appendFileSync } from 'node:fs';
import { explain } from '../../model/errors';
import { nameFor } from '../../model/ids';
import type { Author } from '../../model/record';
import { oneLine, parseObject } from '../../model/text';
import { readObject, readText, writeWhole } from '../../repo/files';
import type { Policy } from '../../store/policy';
import { operation, pageSize } from '../operation';
import type { Workspace } from '../workspace';

export type AuditedAction = 'restore' | 'forget' | 'clear' | 'import' | 'share' | 'sync' | 'policy';

const AUDIT_FILE = 'audit.jsonl';
/** Holds a hash of each policy file as it was last seen. */
const POLICIES_FILE = 'policies.json';

export const showAudit = operation({ limit: pageSize }, async (workspace, { limit = 50 }) => {
  const lines = readText(workspace.journal.pathOf(AUDIT_FILE))?.split('\n').filter(Boolean) ?? [];
  const entries = lines
    .slice(-limit)
    .map(parseObject)
    .filter((entry) => entry !== undefined);
  const rows = entries.map(({ at, action, agent, ...facts }) =>
    oneLine([at, action, `by ${agent}`, ...Object.entries(facts).map((fact) => fact.join('='))].join(' ')),
  );
  return { text: rows.join('\n') || 'The audit log is empty.', entries, total: lines.length };
});

/** Notes each policy file that is not as it was when ctx last looked, however it was edited. */
export function notePolicy(workspace: Workspace, { sources }: Policy): void {
  const file = workspace.journal.pathOf(POLICIES_FILE);
  const known = readObject(file) ?? {};
  const changes = sources.flatMap(({ owner, policy, problem }) => {
    const key = owner === 'team' ? `team ${workspace.checkout.id}` : owner;
    const hash = problem ? 'invalid' : policy ? nameFor(JSON.stringify(policy)) : 'none';
    return hash === (known[key] ?? 'none') ? [] : [{ key, owner, hash }];
  });
  if (changes.length === 0 || !workspace.journal.exists()) return;
  for (const { owner, hash } of changes) logAction(workspace, { agent: 'ctx' }, 'policy', { owner, hash });
  writeWhole(file, JSON.stringify({ ...known, ...Object.fromEntries(changes.map(({ key, hash }) => [key, hash])) }));
}

/** Notes that something was done, by whom and to how much. `facts` hold ids and counts, never content. */
export function logAction(
  workspace: Workspace,
  { agent }: Author,
  action: AuditedAction,
  facts: Record<string, string | number | boolean>,
): void {
  const entry = { at: new Date(Date.now()).toISOString(), action, agent, ...facts };
  try {
    appendFileSync(workspace.journal.pathOf(AUDIT_FILE), `${JSON.stringify(entry)}\n`, { mode: 0o600 });
  } catch (error) {
    workspace.warn(`The audit log was not written: ${explain(error)}`);
  }
}
