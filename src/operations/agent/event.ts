/** What ctx does at each event of an agent's session. Whatever only records stays clear of the database. */
import * as path from 'node:path';
import type { Hook, ShellEvent } from '../../agents/payloads/event';
import { folderAtEnd } from '../../evidence/command';
import { parseShell } from '../../evidence/shell';
import { CtxError } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { redactEchoes } from '../../model/redact';
import { clip } from '../../model/text';
import { statOf } from '../../repo/files';
import { storedPath } from '../../repo/paths';
import { mayBeAnchored, mayBeBroken, withFolders } from '../../store/anchored';
import { SessionMarks } from '../../store/session-marks';
import type { Call, Caller } from '../../workspace/call';
import {
  capturePolicy,
  interpretRun,
  recordEdits,
  recordRuns,
  recordTree,
  workPaths,
} from '../../workspace/capture/capture';
import { Chat } from '../../workspace/capture/words';
import { withWritableJournal, write } from '../../workspace/write';
import type { Question } from './advice';

/** A second start this soon is the same event, from a hook that two hosts' settings both name. */
const SAME_START_MS = 10_000;
/** A hook that began longer ago and has not answered is not waited for: a capsule twice is better than none. */
const USUAL_ANSWER_MS = 1_200;

/** Returns what the agent should be told, if anything. */
export async function onAgentEvent(
  call: Call,
  hook: Hook & { source: string },
  sender: Caller & { session: string },
): Promise<string> {
  const { event } = hook;
  if (event.kind === 'other' || !call.workspace.isCapturing()) return '';
  const policy = await capturePolicy(call);
  const journal = await withWritableJournal(call, (writable) => {
    writable.create();
    writable.assertWritable();
    return writable;
  }).catch((error: unknown) => {
    if (event.kind === 'start' && error instanceof CtxError && error.code === 'read-only') return undefined;
    throw error;
  });
  // Where nothing can be recorded, what is remembered can still be told.
  if (!journal)
    return (await import('./advice')).advise(call.checkout.root, { kind: 'capsule', isAfterCompaction: false }, sender);
  // A subagent works in its parent's session, and is told things apart from it.
  const parent = new SessionMarks(journal, sender.session).valueOf('parent');
  const caller = { ...sender, session: parent ?? sender.session, subagent: parent ? sender.session : hook.subagent };
  const marks = new SessionMarks(journal, caller.session);
  const chat = new Chat(journal, caller.session, policy);
  const ask = async (question: Question): Promise<string> => {
    const answer = await (await import('./advice')).advise(call.checkout.root, question, caller);
    if (question.kind === 'capsule') marks.claim('capsule given');
    return answer;
  };
  const canTell = hook.answer !== undefined;
  const isCompacted = (): boolean => marks.ageOf('compacted') !== undefined;
  const owesCapsule = (): boolean => {
    if (!canTell || caller.subagent) return false;
    // The hook that took it on may have been stopped before it could answer.
    const isUnanswered = marks.valueOf('capsule') === 'begun' && marks.ageOf('capsule given') === undefined;
    if (isUnanswered && (marks.ageOf('capsule') ?? 0) > USUAL_ANSWER_MS) marks.take('capsule');
    return marks.claim('capsule', 'begun');
  };

  if (event.kind === 'about to run') {
    const isKnown =
      canTell &&
      mayBeBroken(
        call.journal.anchoredFile,
        parseShell(clip(event.command, LIMITS.command)).map(({ written }) => written),
      );
    return isKnown ? ask({ kind: 'command', command: event.command }) : '';
  }
  if (event.kind === 'subagent') {
    new SessionMarks(journal, event.id).claim('parent', caller.session);
    return '';
  }
  // Its brief is not the person's, its answer is not the session's, and its end ends nothing.
  if (caller.subagent && !['run', 'read', 'edit'].includes(event.kind)) return '';
  switch (event.kind) {
    case 'start':
      if (event.isAfterCompaction || (marks.ageOf('capsule') ?? 0) > SAME_START_MS) marks.clear();
      return owesCapsule()
        ? ask({
            kind: 'capsule',
            prompt: chat.admit(event.prompt),
            isAfterCompaction: event.isAfterCompaction ?? false,
          })
        : '';
    case 'prompt': {
      const prompt = chat.admit(event.text);
      if (prompt !== undefined) await write(call, [{ kind: 'prompt', body: { text: prompt } }], caller);
      if (owesCapsule()) return ask({ kind: 'capsule', prompt, isAfterCompaction: isCompacted() });
      return prompt === undefined ? '' : ask({ kind: 'prompt', prompt, canTell });
    }
    case 'answers':
    case 'todos':
    case 'said':
      await write(call, chat.recordsOf(event), caller);
      return '';
    case 'compact':
      await recordTree(call, 'edit', caller);
      await write(call, [{ kind: 'served', body: { lines: {}, reset: true } }], caller);
      marks.clear();
      marks.claim('compacted');
      return '';
    case 'rest':
    case 'end':
      await write(call, chat.recordsOf(event), caller);
      await recordTree(call, event.kind === 'end' ? 'end' : 'edit', caller);
      if (event.kind === 'end') marks.clear();
      return '';
  }

  const questions: Question[] = [];
  if (event.kind === 'run') {
    const seen = completed(event, marks);
    const given = path.resolve(hook.folder ?? '.', event.folder ?? '.');
    const cwd = seen?.hasMoved ? startOf(seen.command, given, call.checkout.root, marks) : given;
    const run = seen && interpretRun(call.workspace, policy, { ...seen, cwd, call: hook.call }, hook.source);
    if (run?.record && run.isLocal) {
      await recordRuns(call, [run], caller);
      if (run.failure) questions.push({ kind: 'failure', fingerprint: run.failure.fingerprint });
    }
  } else {
    const paths = workPaths(call.workspace, policy, event.paths, hook.folder);
    await recordEdits(call, paths, caller, event.kind);
    const first = canTell
      ? mayBeAnchored(call.journal.anchoredFile, paths).filter((file) =>
          marks.claim(`file ${file} ${caller.subagent ?? ''}`),
        )
      : [];
    if (first.length > 0) questions.push({ kind: 'files', paths: first });
  }
  if (canTell && isCompacted() && owesCapsule()) questions.unshift({ kind: 'capsule', isAfterCompaction: true });

  const answers: string[] = [];
  for (const question of canTell ? questions : []) answers.push(await ask(question));
  return answers.filter(Boolean).join('\n');
}

/** A command that is left running is noted, and joined with its result when that comes. */
function completed(event: ShellEvent, marks: SessionMarks): (ShellEvent & { command: string }) | undefined {
  const mark = `shell ${event.shell}`;
  if (event.isRunning && event.command) {
    marks.take(mark);
    marks.claim(mark, clip(redactEchoes(event.command, event.command), LIMITS.command));
    return undefined;
  }
  const command = event.command ?? marks.take(mark);
  return command === undefined ? undefined : { ...event, command };
}

/** Where a command began, given where its shell stands now: where the last one left it, or above, if its `cd` leads here from there. */
function startOf(command: string, now: string, root: string, marks: SessionMarks): string {
  const [here, last = '.'] = [storedPath(root, now), marks.valueOf('folder')];
  if (here === undefined || (here === '.' && last === '.')) return now;
  marks.take('folder');
  marks.claim('folder', here);
  const endFrom = (start: string): string => folderAtEnd(command, path.join(root, start), root);
  const above = statOf(path.resolve(root, endFrom(here))) ? [] : [...withFolders(here), '.'];
  const start = endFrom(here) === here ? here : [last, ...above].find((folder) => endFrom(folder) === here);
  return path.resolve(now, path.posix.relative(`/${here}`, `/${start ?? here}`));
}
