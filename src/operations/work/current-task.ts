import { subjectTermsOf } from '../../continuity/relevance';
import { type Session, sessionOfCall } from '../../continuity/sessions';
import { chooseTask, hasTitle, type OpenTask } from '../../continuity/work-state';
import { newId } from '../../model/ids';
import { create, type Changes, type Item, revise } from '../../model/items';
import { LIMITS } from '../../model/limits';
import type { Draft } from '../../model/record';
import { redact } from '../../model/redact';
import { oneLine } from '../../model/text';
import { matchItems } from '../memory/find-item';
import type { Memory } from '../opened-memory';
import type { Caller } from '../workspace';
import { Branches } from './branches';

/** The session that a write belongs to, unless it is finalized or cannot be told from others. */
export function ownSession(memory: Memory, caller: Caller): Session | undefined {
  const session = sessionOfCall(memory.sessions, caller);
  return session === 'several' || session?.state === 'finalized' ? undefined : session;
}

/**
 * The open task that a write is about. `named` is a title, which finds a task on this branch, or an id, which finds
 * one anywhere. Without it the session decides.
 */
export async function currentTask(
  memory: Memory,
  session: Session | undefined,
  named: string | undefined,
): Promise<OpenTask | undefined> {
  const branches = new Branches(memory);
  const { here } = await branches.openTasks(subjectTermsOf(named ?? session?.request ?? ''));
  if (named === undefined)
    return here.find(({ task }) => task.id === session?.task) ?? chooseTask(here, session?.request);
  const byId = matchItems(memory, named).find((item) => item.kind === 'task');
  return byId ? branches.open(byId) : here.find(({ task }) => hasTitle(task, titleOf(named)));
}

export function titleOf(text: string): string {
  return oneLine(redact(text), LIMITS.name);
}

/** Changes a task, or starts one with this title. Either way it now belongs to the branch that is checked out. */
export function writeTask(
  { place }: Memory,
  task: Item<'task'> | string,
  body: Changes<'task'>,
  add?: Changes<'task'>,
): { id: string; draft: Draft } {
  const placed = { ...body, place: { ...place } };
  // With its title, a task from elsewhere stays whole here when its records leave the checkout.
  if (typeof task !== 'string')
    return { id: task.id, draft: revise(task, { title: task.origin && task.data.title, ...placed }, add) };
  const draft = create('task', newId(), { title: titleOf(task), ...placed });
  return { id: draft.id, draft: { ...draft, add } };
}
