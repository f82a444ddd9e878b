import * as z from 'zod/mini';
import { fitCapsule, hashesOf, type Line, revisionOf, type Role, TIERS } from '../continuity/capsule';
import type { FreshnessState } from '../continuity/freshness';
import { sharedTerms, subjectTermsOf } from '../continuity/relevance';
import { type Session, sessionOfCall } from '../continuity/sessions';
import { estimateTokens } from '../continuity/tokens';
import type { WorkState } from '../continuity/work-state';
import { explain } from '../model/errors';
import type { Contract } from '../model/events';
import { newId } from '../model/ids';
import { LIMITS } from '../model/limits';
import type { Draft } from '../model/record';
import { redact } from '../model/redact';
import { oneLine, unique } from '../model/text';
import { type Briefing, gatherBriefing } from './briefing';
import { treeFields } from './capture';
import type { Memory } from './memory';
import { writeCapsuleView } from './mirror-views';
import { lazyTree, openMemory } from './open-memory';
import { anyText, choice, operation, wholeNumber } from './operation';
import type { Caller } from './workspace';

export interface Loaded {
  id: string;
  kind: string;
  role: Role;
  reason: string;
  confidence: 'high' | 'medium' | 'low';
  freshness: FreshnessState;
  paths: string[];
}

export interface Resumed {
  text: string;
  /** An estimate that errs high. */
  tokens: number;
  revision: string;
  workState: WorkState | null;
  contract: Contract | null;
  loaded: Loaded[];
  /** How many relevant lines and items were left out. */
  omitted: number;
  /** The key that later calls may give to say that they belong to this session. */
  session: string | null;
}

const PAUSED = 'ctx is paused here, so nothing is loaded or recorded.';
const REQUEST_KEPT = 300;

export const resume = operation(
  {
    task: z.optional(anyText),
    tier: z.optional(choice(TIERS)),
    budget: z.optional(wholeNumber(LIMITS.budget.min, LIMITS.budget.max)),
  },
  async (workspace, { task, tier = 'resume', budget = LIMITS.budget.default }, caller): Promise<Resumed> => {
    if (workspace.isPaused()) {
      if (caller.door === 'tool' || caller.door === 'hook') {
        const empty = { workState: null, contract: null, loaded: [], omitted: 0, session: null };
        return { ...empty, text: PAUSED, tokens: estimateTokens(PAUSED), revision: revisionOf({}) };
      }
      workspace.warn('ctx is paused: this session is not recorded, and agents are told nothing. Run `ctx unpause`.');
    }
    const tree = lazyTree(workspace);
    // Git reads the working tree while the database loads.
    void tree();
    const memory = await openMemory(workspace, tree);
    const request = task ? redact(task.slice(0, LIMITS.query)) : undefined;
    const briefing = await gatherBriefing(memory, request, budget);
    const capsule = fitCapsule({ ...briefing, tier, budget });

    const session = workspace.isCapturing()
      ? await recordStart(memory, caller, briefing, request, capsule.tokens)
      : null;
    await workspace.withMirror((mirror) => writeCapsuleView(mirror, capsule.text));
    return {
      text: capsule.text,
      tokens: capsule.tokens,
      revision: revisionOf(hashesOf(capsule.served)),
      workState: briefing.workState,
      contract: briefing.contract,
      loaded: loadedOf(capsule.served, briefing.workState),
      omitted: capsule.dropped.length + briefing.unoffered,
      session,
    };
  },
);

/** Records the contract that was served and the tree that the session starts from. Returns the session's key. */
async function recordStart(
  memory: Memory,
  caller: Caller,
  { workState, contract }: Briefing,
  request: string | undefined,
  tokens: number,
): Promise<string | null> {
  const found = sessionOfCall(memory.sessions, caller);
  let joined = found === 'several' ? undefined : found;
  const { tree, detail } = treeFields(await memory.tree());
  const drafts: Draft[] = [];
  if (joined && caller.session === undefined && !joined.isHosted && isOtherWork(joined, request, workState)) {
    drafts.push({
      kind: 'end',
      by: { agent: joined.agent, session: joined.key },
      body: { tree, session: joined.id },
      detail,
    });
    joined = undefined;
  }
  const known = caller.session ?? joined?.key;
  const key = known ?? newId().slice(-8);
  const body = {
    tree,
    request: request && subjectTermsOf(request).length > 0 ? oneLine(request, REQUEST_KEPT) : undefined,
    task: workState?.id,
    contract: contract ?? undefined,
    tokens,
    issued: known === undefined || undefined,
  };
  try {
    await memory.workspace.write([...drafts, { kind: 'start', body, detail }], { ...caller, session: key });
    return key;
  } catch (error) {
    memory.workspace.warn(`This session is not recorded: ${explain(error)}`);
    return null;
  }
}

/** A session is about one task, so a request about another one ends it. */
function isOtherWork(session: Session, request: string | undefined, workState: WorkState | null): boolean {
  const subject = subjectTermsOf(request ?? '');
  if (subject.length === 0) return false;
  if (session.task !== undefined) return session.task !== workState?.id;
  return session.request !== undefined && sharedTerms(subject, session.request).length === 0;
}

function loadedOf(lines: readonly Line[], workState: WorkState | null): Loaded[] {
  const loaded = new Map<string, Loaded>();
  if (workState) {
    const reason = lines.find(({ item }) => item?.id === workState.id)?.reason ?? 'the open task of this branch';
    const { id, files: paths } = workState;
    loaded.set(id, { id, kind: 'task', role: 'task', reason, confidence: 'medium', freshness: 'fresh', paths });
  }
  for (const { item, role, reason, basis, freshness = 'fresh', paths = [] } of lines) {
    if (!item || loaded.has(item.id)) continue;
    const confidence =
      freshness === 'changed' || freshness === 'gone' ? 'low' : basis === 'observed' ? 'high' : 'medium';
    loaded.set(item.id, { id: item.id, kind: item.kind, role, reason, confidence, freshness, paths: unique(paths) });
  }
  return [...loaded.values()];
}
