import { derivedId } from '../model/ids';
import { type Data, type Item, revise } from '../model/items';
import type { NewRecord } from '../model/record';
import type { Session } from '../model/session';
import { listed, oneLine } from '../model/text';
import { commandResultsOf, runsOf } from './sessions';
import type { Snapshot } from './snapshot';
import type { Verified } from './verification';

export type Handoff = Item<'handoff'>;

export interface SessionWork extends Verified {
  title: string;
  intent?: string;
  task?: string;
  files: string[];
  edits: Record<string, string>;
  failures: string[];
  snapshot: Snapshot;
}

export function draftIdOf(session: Session): string {
  return derivedId(session.id, 'draft');
}

/** The handoff of a session that wrote none. Undefined when it neither edited nor failed. */
export function draftOf(session: Session, work: SessionWork): Handoff | undefined {
  if (work.files.length === 0 && work.failures.length === 0) return undefined;
  const commands = commandResultsOf(runsOf(session));
  const failed = commands.filter(({ outcome }) => outcome === 'fail').map(({ command }) => oneLine(command, 80));
  const summary = [
    work.files.length > 0 ? `Edited ${listed(work.files, 3)}` : 'No edits',
    failed.length > 0 ? `${failed.at(-1)} failed` : '',
  ];
  const data: Data<'handoff'> = {
    ...work,
    state: 'pending',
    draft: true,
    isEdited: false,
    summary: summary.filter(Boolean).join('; '),
    next: '',
    commands,
    session: session.id,
  };
  const { agent, where, began, lastActive } = session;
  return {
    id: draftIdOf(session),
    kind: 'handoff',
    created: began,
    updated: lastActive,
    by: { agent },
    where,
    heads: [],
    data,
  };
}

/**
 * Retires the pending handoffs that a newer one replaces, so that review never piles up.
 * A draft knows no next action, so it replaces only drafts.
 */
export function replaceHandoffs(
  pending: readonly Handoff[],
  newer: { id?: string; task?: string; draft: boolean },
): NewRecord[] {
  return pending
    .filter(({ id, data }) => id !== newer.id && (data.draft || !newer.draft))
    .filter(
      ({ data }) => data.task === newer.task || (data.draft && data.task === undefined && !data.title && !data.intent),
    )
    .map((handoff) => revise(handoff, { state: 'superseded' }));
}
