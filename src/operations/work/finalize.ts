import * as path from 'node:path';
import * as z from 'zod/mini';
import { draftIdOf, replaceHandoffs } from '../../continuity/handoffs';
import { commandResultsOf, runsOf, type Session, sessionOfCall, statedRequest } from '../../continuity/sessions';
import { snapshotOf } from '../../continuity/snapshot';
import { isSameLine, normalTitle } from '../../continuity/work-state';
import { choice } from '../../model/choice';
import { CtxError } from '../../model/errors';
import { hashOf, newId, shortId } from '../../model/ids';
import { create, type Data, type Item, revise, type Verification } from '../../model/items';
import { CLAIMS } from '../../model/kinds';
import { DAY } from '../../model/limits';
import { type Draft, isNameless } from '../../model/record';
import { redact } from '../../model/redact';
import { counted, listed, oneLine } from '../../model/text';
import { isHeldBy } from '../../store/leases';
import { treeFields } from '../capture/capture';
import { keepContents } from '../capture/keep-contents';
import { placeName } from '../memory/describe';
import { draftLessons, filesOfDecision } from '../memory/lessons';
import { openMemoryWithTree } from '../open-memory';
import type { Memory } from '../opened-memory';
import { anyText, name, names, operation, text, texts } from '../operation';
import type { Caller } from '../workspace';
import { assess, learnFrom } from './assess';
import { currentTask, writeTask } from './current-task';
import { pendingHandoffsOn } from './drafts';
import { editsOf, failuresOf, knownBlobs } from './session-work';

export interface Finalized {
  id: string;
  text: string;
  verification: Verification;
  /** What the verification rests on. */
  basis: string;
  filesEdited: string[];
  compliance: Data<'summary'>['compliance'];
  /** The id of the handoff left for review. */
  handoff: string | null;
}

export const finalize = operation(
  {
    status: choice(CLAIMS),
    summary: text,
    next: z.optional(anyText),
    decisions: z.optional(texts),
    files: z.optional(names),
    task: z.optional(name),
  },
  async (workspace, input, caller): Promise<Finalized> => {
    const named = input.files?.map((file) => workspace.pathOf(file, 'files')) ?? [];
    const memory = await openMemoryWithTree(workspace);
    const { store, place } = memory;
    const tree = await memory.tree();
    const session = sessionToFinalize(memory, caller);
    const request = hashOf(redact(JSON.stringify(input)));
    const [latest] = store.items
      .list({ kinds: ['summary'], branches: [place.branch ?? ''], limit: 8 })
      .filter(
        ({ data, where }) =>
          data.request === request && data.digest === tree.digest && where.checkout === place.checkout,
      );
    const isRepeat = latest && store.events.latest(place.checkout, 'run', 1, latest.id).length === 0;
    if (isRepeat && (!session || session.began > latest.created)) return answer(memory, latest);

    const edits = await editsOf(memory, session, tree);
    const files = [...edits.keys()];
    const runs = runsOf(session);
    const open = (await currentTask(memory, session, input.task))?.task;
    const assessment = await assess(memory, session, open, input.status, files);
    const { verification, basis, compliance } = assessment;
    const next = input.next ?? '';
    const isFinished = input.status === 'success' && next === '' && verification !== 'contradicted';
    const gaps = assessment.gaps.filter((gap) => !isFinished || gap.kind === 'validation');

    const title =
      open?.data.title ?? input.task ?? statedRequest(session) ?? oneLine(input.summary.split(/\n|[;.] /)[0] ?? '', 80);
    const task =
      open || !isFinished || gaps.length > 0
        ? writeTask(
            memory,
            open ?? title,
            {
              state: isFinished && gaps.length === 0 ? 'resolved' : 'active',
              status: isFinished ? 'done' : open?.data.status === 'done' ? 'active' : undefined,
              gaps,
              gapsAt: memory.now,
              ...(input.status === 'success' && verification !== 'contradicted' ? { next: '', hypothesis: '' } : {}),
              edits: { ...open?.data.edits, ...knownBlobs(edits) },
            },
            { files: [...files, ...named].slice(0, 20) },
          )
        : undefined;
    const decisions = await draftLessons(
      workspace,
      await Promise.all(
        (input.decisions ?? []).map(async (text) => ({
          kind: 'decision' as const,
          text,
          files: (await filesOfDecision(workspace, text, files)).map((file) =>
            path.join(workspace.checkout.root, file),
          ),
        })),
      ),
      knownBlobs(edits),
    );
    const common = {
      task: task?.id,
      title: oneLine(title, 200),
      next,
      claim: input.status,
      verification,
      basis,
      files,
      commands: commandResultsOf(runs),
      session: session?.id,
    };
    const suggested = session?.resume?.body.contract?.expectedFirstFiles[0];
    const failures = failuresOf(memory, session);
    const handoff = isFinished
      ? undefined
      : create('handoff', newId(), {
          ...common,
          summary: input.summary,
          failures,
          edits: knownBlobs(edits),
          snapshot: snapshotOf([{ tree, isEdit: false }]),
        });
    const summary = create('summary', newId(), {
      ...common,
      text: input.summary,
      compliance,
      gaps: gaps.map((gap) => gap.text),
      editedFirstFile: suggested === undefined || files.length === 0 ? undefined : edits.has(suggested),
      digest: tree.digest,
      claimedFiles: named.filter((file) => !edits.has(file)),
      decisions: decisions.map((decision) => decision.id),
      failures,
      handoff: handoff?.id,
      request,
    });
    const { tree: treeBody, detail } = treeFields(tree);
    const end: Draft = { kind: 'end', body: { tree: treeBody, summary: summary.id, session: session?.id }, detail };
    const strategy = learnFrom(memory, session, assessment, { claim: input.status, title, edited: files });
    const drafts = [strategy, task?.draft, ...decisions, handoff, summary, ...outdated(memory, session, task?.id), end];
    await workspace.write(
      drafts.filter((draft) => draft !== undefined),
      {
        agent: isNameless(caller.agent) && session?.isHosted ? session.agent : caller.agent,
        session: caller.session ?? session?.key,
      },
      true,
    );

    keepContents(workspace, memory.policy, tree.changed);
    const lease = workspace.leases().holder(normalTitle(title));
    if (lease && isHeldBy(lease, caller)) workspace.leases().release(normalTitle(title));

    const saved = (await workspace.store()).items.get(summary.id, 'summary');
    if (!saved) throw new CtxError('not-found', 'The summary was forgotten meanwhile.', 'Finalize again.');
    return answer(memory, saved);
  },
);

/** A finalize after a break still belongs to the session that the break ended. */
function sessionToFinalize({ sessions, place, now }: Memory, caller: Caller): Session | undefined {
  const session = sessionOfCall(sessions, caller) ?? (caller.session === undefined ? sessions.at(-1) : undefined);
  if (session === undefined || session === 'several' || session.state === 'finalized') return undefined;
  if (session.state === 'open' || (session.key === caller.session && session.key !== undefined)) return session;
  const isTakenUp = session.events.at(-1)?.kind !== 'end' && now - session.lastActive < DAY;
  return isTakenUp && isSameLine(session.where, place) ? session : undefined;
}

/** The handoffs that this finalize has the last word over: its task's, and its own session's draft. */
function outdated({ store, place }: Memory, session: Session | undefined, task: string | undefined): Draft[] {
  const ofTask = task === undefined ? [] : store.items.list({ kinds: ['handoff'], states: ['pending'], task });
  const drafts = pendingHandoffsOn(store, place).filter(({ data }) => data.draft && data.task === undefined);
  // A session that resumed from a draft has taken its work over.
  const own = drafts.filter(({ id }) => session && (id === draftIdOf(session) || session.takenOver.includes(id)));
  const others = [...ofTask, ...drafts.filter((draft) => !own.includes(draft))];
  return [
    ...own.map((draft) => revise(draft, { state: 'superseded' })),
    ...replaceHandoffs(others, { task, draft: false }),
  ];
}

function answer(memory: Memory, { id, data }: Item<'summary'>): Finalized {
  const { title, claim, verification, basis, files, claimedFiles, decisions, next, handoff, compliance, gaps } = data;
  const shortfalls = Object.values(compliance.findings).filter(
    ({ verdict }) => verdict === 'partial' || verdict === 'violated',
  );
  const lines = [
    `Saved "${oneLine(title, 120)}" [${shortId(id)}] in ${placeName(memory)}.`,
    `Result: ${claim}, ${verification} (${oneLine(basis)}).`,
    files.length > 0 ? `Edited: ${oneLine(listed(files, 6))}` : 'No edits were seen.',
    claimedFiles.length > 0 ? `Named, but no change was seen: ${oneLine(listed(claimedFiles, 6))}` : '',
    decisions.length > 0 ? `Kept ${counted(decisions.length, 'decision')}: ${decisions.map(shortId).join(', ')}` : '',
    compliance.verdict === 'not_evaluated'
      ? ''
      : `Contract: ${compliance.verdict}${
          shortfalls.length > 0
            ? ` (${shortfalls
                .slice(0, 2)
                .map(({ detail }) => detail)
                .join('; ')})`
            : ''
        }.`,
    gaps.length > 0 ? `Gap: ${oneLine(gaps.join('; '))}` : '',
    next && `Next: ${oneLine(next, 240)}`,
    handoff
      ? `Handoff [${shortId(handoff)}] waits for the next session.`
      : gaps.length > 0
        ? ''
        : 'Nothing of this work is left open.',
  ];
  const text = lines.filter(Boolean).join('\n');
  return { id, text, verification, basis, filesEdited: files, compliance, handoff: handoff ?? null };
}
