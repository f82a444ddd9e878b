/** Sessions are not stored: every reader makes them out from the events of a checkout. */
import type { Event } from '../model/events';
import type { CommandResult } from '../model/items';
import { LIMITS, MINUTE } from '../model/limits';
import { isNameless, type Place } from '../model/record';
import { unique } from '../model/text';

export interface Session {
  /** The id of its first event. */
  id: string;
  key?: string;
  /** Whether the key is a host's own rather than one that resume made up. */
  isHosted: boolean;
  agent: string;
  where: Place;
  began: number;
  lastActive: number;
  state: 'open' | 'ended' | 'finalized';
  events: Event[];
  /** The event whose working tree it started from. */
  baseline?: Event;
  /** The resume whose contract it is held to. */
  resume?: Event<'start'>;
  request?: string;
  /** The event that holds the request, where that is a prompt. */
  prompted?: string;
  task?: string;
  /** The drafts of earlier sessions that it was told to continue. */
  takenOver: string[];
  summary?: string;
}

const IDLE = LIMITS.idleMinutes * MINUTE;

export function sessionsOf(events: readonly Event[], now: number): Session[] {
  const sessions: Session[] = [];
  const byKey = new Map<string, Session>();
  let open: Session[] = [];
  for (const event of events) {
    open = open.filter((session) => staysOpen(session, event.time));
    const key = event.by.session;
    const previous = key === undefined ? undefined : byKey.get(key);
    let session = previous?.state === 'finalized' ? undefined : previous;
    // The look at the tree that follows a finalized session's last answer is no new work.
    if (
      !session &&
      event.kind === 'edit' &&
      event.body.paths.length === 0 &&
      (!previous || isSameTree(previous, event))
    )
      continue;
    if (event.kind === 'end') {
      session = sessions.findLast(({ id }) => id === event.body.session) ?? session;
      if (!session && !event.body.summary) continue;
    } else if (key === undefined) {
      // Among several sessions, what has no key belongs to the checkout alone.
      if (open.length > 1) continue;
      session = open[0];
    } else if (!session) {
      const keyless = open.find((other) => other.key === undefined);
      if (event.kind === 'start' && event.body.issued) session = keyless;
      else if (keyless) keyless.state = 'ended';
    }
    if (!session) sessions.push((session = begin(event, previous)));
    extend(session, event);
    if (event.kind === 'end' && event.body.isFinal) byKey.delete(key ?? '');
    else if (key !== undefined) byKey.set(key, session);
    if (!open.includes(session)) open.push(session);
    open = open.filter(({ state }) => state === 'open');
  }
  for (const session of open) staysOpen(session, now);
  return sessions;
}

/** The session that a call belongs to: the one of its key, else the only open one that could be the caller's. */
export function sessionOfCall(
  sessions: readonly Session[],
  caller: { agent: string; session?: string; connection?: string },
): Session | 'several' | undefined {
  if (caller.session !== undefined) return sessions.findLast(({ key }) => key === caller.session);
  const isNamed = (agent: string): boolean => !isNameless(agent);
  const isOthers = ({ agent, key, isHosted }: Session): boolean =>
    (isNamed(agent) && isNamed(caller.agent) && agent !== caller.agent) ||
    (isNamed(agent) && !isHosted && key !== undefined && caller.connection !== undefined && key !== caller.connection);
  const open = sessions.filter((session) => session.state === 'open' && !isOthers(session));
  const connected = open.find(({ key }) => key !== undefined && key === caller.connection);
  if (connected) return connected;
  if (open.length <= 1) return open[0];
  const own = open.filter(({ agent }) => isNamed(agent) && agent === caller.agent);
  return own.length === 1 ? own[0] : 'several';
}

/** The request, unless it is a prompt: only what was given to ctx on purpose becomes a lasting title. */
export function statedRequest(session: Session | undefined): string | undefined {
  return session?.prompted ? undefined : session?.request;
}

export function runsOf(session: Session | undefined): Event<'run'>[] {
  return session?.events.filter((event) => event.kind === 'run') ?? [];
}

/** The files that saves and agents' edits named, in the order that they were first touched. */
export function touchedFiles(events: readonly Event[]): string[] {
  return unique(events.flatMap((event) => (event.kind === 'edit' ? event.body.paths : [])));
}

/** Each command that did work, with its latest result. The newest are kept. */
export function commandResultsOf(runs: readonly Event<'run'>[], limit = 12): CommandResult[] {
  const results = new Map<string, CommandResult>();
  for (const { body } of runs) {
    if (body.outcome !== 'fail' && body.steps.every((step) => step.role === 'look')) continue;
    const earlier = results.get(body.command)?.runs ?? 0;
    results.delete(body.command);
    results.set(body.command, { command: body.command, outcome: body.outcome, runs: earlier + 1 });
  }
  return [...results.values()].slice(-limit);
}

function isSameTree(finalized: Session, look: Event<'edit'>): boolean {
  const last = finalized.events.at(-1);
  return last?.kind === 'end' && last.body.tree?.digest === look.body.tree?.digest;
}

function staysOpen(session: Session, now: number): boolean {
  if (session.state === 'open' && now - session.lastActive > IDLE) session.state = 'ended';
  return session.state === 'open';
}

/** A chat that goes on after a finalize is a new session, which starts from the tree that was finalized. */
function begin(event: Event, previous: Session | undefined): Session {
  return {
    id: event.id,
    isHosted: event.by.session !== undefined && (previous?.isHosted ?? !(event.kind === 'start' && event.body.issued)),
    agent: event.by.agent,
    where: event.where,
    began: event.time,
    lastActive: event.time,
    state: 'open',
    events: [],
    takenOver: [],
    baseline: previous?.events.at(-1),
    task: previous?.task,
  };
}

function extend(session: Session, event: Event): void {
  session.events.push(event);
  session.key ??= event.by.session;
  if (isNameless(session.agent) && !isNameless(event.by.agent)) session.agent = event.by.agent;
  if (event.kind === 'end') {
    session.summary = event.body.summary ?? session.summary;
    session.state = session.summary ? 'finalized' : 'ended';
    return;
  }
  session.where = event.where;
  session.lastActive = event.time;
  session.state = 'open';
  if (event.kind !== 'start') return;
  const { tree, request, task, contract } = event.body;
  if (request || event.body.drafts) session.takenOver = event.body.drafts ?? [];
  if (tree) session.baseline ??= event;
  if (contract || request) session.resume = event;
  if (request || task) session.task = task;
  if (!request) return;
  session.request = request;
  session.prompted = event.body.isPrompt ? event.id : undefined;
}
