/** What the sidebar and the status bar show. It writes no session of its own. */
import { describeAttempts, describeFix, type Failure } from '../continuity/failures';
import { type WorkState, workStateOf } from '../continuity/work-state';
import { timeOfId } from '../model/ids';
import { markOfOrigin } from '../model/origin';
import type { FailureReading } from '../model/run';
import { readSharing, type Sharing } from '../store/sharing';
import { type HandoffRow, handoffRows } from './handoff/handoff';
import { openMemory } from './open-memory';
import { operation, pageSize } from './operation';
import { Branches } from './work/branches';

export interface FailureRow extends FailureReading {
  id: string;
  state: string;
  command: string;
  folder: string;
  count: number;
  /** How often it came back after being resolved. */
  returns: number;
  flaky: boolean;
  branch: string | null;
  lastSeen: string;
  /** What fixed it and what did not, each as a sentence; empty when nothing is known. */
  fix: string;
  attempts: string;
  fixFiles: string[];
  /** Says that it came from elsewhere. Empty for this machine's own. */
  mark: string;
}

export interface Overview {
  text: string;
  root: string;
  name: string;
  branch: string | null;
  hasGit: boolean;
  paused: boolean;
  /** The tasks that load on this branch, newest first. */
  tasks: WorkState[];
  elsewhere: { id: string; task: string; branch: string | null }[];
  /** Open failures, then the latest resolved ones. */
  failures: FailureRow[];
  /** Pending handoffs, after the drafts of sessions that are still open, which need no review yet. */
  handoffs: HandoffRow[];
  /** `proposals` counts the items of this machine that others would change. */
  sharing: Sharing & { proposals: number };
  totals: { openFailures: number; resolvedFailures: number; pendingHandoffs: number };
}

const PAGE = 50;
/** Resolved failures are history, and get this share of a page. */
const RESOLVED_SHARE = 0.2;

export const overview = operation({ limit: pageSize }, async (workspace, { limit = PAGE }): Promise<Overview> => {
  const memory = await openMemory(workspace);
  const { items } = memory.store;
  const { here, elsewhere } = await new Branches(memory).openTasks();
  const handoffs = await handoffRows(memory, ['pending'], limit);
  const open = { kinds: ['failure'], states: ['active'], sharedOn: memory.place.branch ?? '' } as const;
  const resolved = { kinds: ['failure'], states: ['resolved'] } as const;
  const failures = [
    ...items.list({ ...open, limit }),
    ...items.list({ ...resolved, limit: Math.ceil(limit * RESOLVED_SHARE) }),
  ];
  return {
    text: '',
    root: workspace.checkout.root,
    name: workspace.checkout.name,
    branch: memory.place.branch ?? null,
    hasGit: workspace.checkout.git !== undefined,
    paused: workspace.isPaused(),
    tasks: here.map(workStateOf),
    elsewhere: elsewhere.map(({ id, data, where }) => ({ id, task: data.title, branch: where.branch ?? null })),
    failures: failures.map(failureRowOf),
    handoffs: handoffs.items,
    sharing: { ...readSharing(workspace.journal), proposals: memory.store.shared.proposalCount() },
    totals: {
      openFailures: items.count(open),
      resolvedFailures: items.count(resolved),
      pendingHandoffs: handoffs.total - handoffs.items.filter((row) => row.isLive).length,
    },
  };
});

export function failureRowOf(failure: Failure): FailureRow {
  const { reading, state, command, folder, count, returns, flaky, lastRun, lastPlace, fix } = failure.data;
  return {
    ...reading,
    id: failure.id,
    state,
    command,
    folder,
    count,
    returns,
    flaky,
    branch: (lastPlace ?? failure.where).branch ?? null,
    lastSeen: new Date(lastRun ? timeOfId(lastRun) : failure.updated).toISOString(),
    fix: describeFix(failure),
    attempts: describeAttempts(failure),
    fixFiles: fix?.files ?? [],
    mark: markOfOrigin(failure),
  };
}
