import { appendFileSync } from 'node:fs';
import { explain } from '../model/errors';
import type { Author } from '../model/record';
import type { Workspace } from './workspace';

export type AuditedAction = 'restore' | 'forget' | 'clear' | 'import' | 'share' | 'sync' | 'policy';

export const AUDIT_FILE = 'audit.jsonl';

/** Notes that something was done, by whom and to how much. `facts` hold ids and counts, never content. */
export function audit(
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
