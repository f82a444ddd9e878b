/** Taking a task, and giving it up. */
import * as z from 'zod/mini';
import { normalTitle } from '../../continuity/work-state';
import { CtxError } from '../../model/errors';
import { isNameless } from '../../model/record';
import { oneLine } from '../../model/text';
import { isHeldBy, type Lease } from '../../store/leases';
import { addHandoff } from '../handoff/handoff';
import { openMemory } from '../open-memory';
import { anyText, name, operation } from '../operation';
import type { Caller, Workspace } from '../workspace';
import { Branches } from './branches';
import { currentTask, ownSession } from './current-task';
import { finalize } from './finalize';
import { refusal } from './lease-refusal';

const INPUT = { task: z.optional(name), summary: z.optional(anyText), next: z.optional(anyText) };

/** Leaves a handoff with what was seen, for whoever takes the task next. */
export const releaseTask = operation(INPUT, async (workspace, { task, summary, next }, caller) => {
  const held = await heldTask(workspace, task, caller);
  const input = { task: held.id, summary: summary || `Released by ${held.lease.agent}`, next };
  const { id } = await addHandoff.run(workspace, input, caller);
  workspace.leases().release(normalTitle(held.title));
  return { id, lease: null, text: `Released "${oneLine(held.title, 120)}", with a handoff for whoever takes it next.` };
});

/** Finalizes with a claim of success, which is checked like any other. */
export const completeTask = operation(INPUT, async (workspace, { task, summary, next }, caller) => {
  const held = await heldTask(workspace, task, caller);
  const result = await finalize.run(
    workspace,
    { task: held.id, status: 'success', summary: summary || 'Completed', next },
    caller,
  );
  workspace.leases().release(normalTitle(held.title));
  return { ...result, lease: null };
});

/** A person, who gives no name, may give up anybody's lease. An agent may give up its own. */
async function heldTask(
  workspace: Workspace,
  named: string | undefined,
  caller: Caller,
): Promise<{ id: string; title: string; lease: Lease }> {
  const memory = await openMemory(workspace);
  const current = await currentTask(memory, ownSession(memory, caller), named);
  const candidates = [
    ...(current ? [current] : []),
    ...(named === undefined ? (await new Branches(memory).openTasks()).here : []),
  ];
  const held = candidates.flatMap(({ task: { id, data } }) => {
    const lease = workspace.leases().holder(normalTitle(data.title));
    return lease ? [{ id, title: data.title, lease }] : [];
  });
  const chosen = held.find(({ lease }) => isHeldBy(lease, caller)) ?? held[0];
  if (!chosen)
    throw new CtxError(
      'not-found',
      'No such task is claimed in this checkout.',
      'Use `ctx finalize` or `ctx handoff add`.',
    );
  if (isHeldBy(chosen.lease, caller) || isNameless(caller.agent)) return chosen;
  throw refusal(chosen.title, chosen.lease);
}
