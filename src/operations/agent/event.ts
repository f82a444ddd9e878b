/** What ctx does at each event of an agent's session. Whatever only records stays clear of the database. */
import * as path from 'node:path';
import type { Hook, ShellEvent } from '../../agents/payloads/event';
import { LIMITS } from '../../model/limits';
import { redactEchoes } from '../../model/redact';
import { clip } from '../../model/text';
import { mayBeAnchored } from '../../store/anchored';
import type { Policy } from '../../store/policy';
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
import { withWritableJournal, write } from '../../workspace/write';
import type { Question } from './advice';

const KEEP_OUT = '[ctx:no-memory]';
/** A second start this soon is the same event, from a hook that two hosts' settings both name. */
const SAME_START_MS = 10_000;

/** Returns what the agent should be told, if anything. */
export async function onAgentEvent(
  call: Call,
  hook: Hook & { source: string },
  caller: Caller & { session: string },
): Promise<string> {
  const { event } = hook;
  if (event.kind === 'other' || !call.workspace.isCapturing()) return '';
  const policy = await capturePolicy(call);
  const marks = await withWritableJournal(call, (journal) => {
    journal.create();
    journal.assertWritable();
    return new SessionMarks(journal, caller.session);
  });
  const ask = async (question: Question): Promise<string> => {
    return (await import('./advice')).advise(call.checkout.root, question, caller);
  };
  const canTell = hook.answer !== undefined;
  const owesCapsule = (): boolean => canTell && marks.claim('capsule');

  switch (event.kind) {
    case 'start':
      if (event.isAfterCompaction || (marks.ageOf('capsule') ?? 0) > SAME_START_MS) marks.clear();
      return owesCapsule() ? ask({ kind: 'capsule', prompt: kept(event.prompt, policy) }) : '';
    case 'prompt': {
      const prompt = kept(event.text, policy);
      if (owesCapsule()) return ask({ kind: 'capsule', prompt });
      return prompt === undefined ? '' : ask({ kind: 'prompt', prompt, canTell });
    }
    case 'compact':
      await recordTree(call, 'edit', caller);
      await write(call, [{ kind: 'served', body: { lines: {}, reset: true } }], caller);
      marks.clear();
      marks.claim('compacted');
      return '';
    case 'rest':
      await recordTree(call, 'edit', caller);
      return '';
    case 'end':
      await recordTree(call, 'end', caller);
      marks.clear();
      return '';
  }

  const questions: Question[] = [];
  if (event.kind === 'run') {
    const seen = completed(event, marks);
    const cwd = path.resolve(hook.folder ?? '.', event.folder ?? '.');
    const run = seen && interpretRun(call.workspace, policy, { ...seen, cwd, call: hook.call }, hook.source);
    if (run?.record && run.isLocal) {
      await recordRuns(call, [run], caller);
      if (run.failure) questions.push({ kind: 'failure', fingerprint: run.failure.fingerprint });
    }
  } else {
    const paths = workPaths(call.workspace, policy, event.paths, hook.folder);
    await recordEdits(call, paths, caller, event.kind);
    const first = canTell
      ? mayBeAnchored(call.journal.anchoredFile, paths).filter((file) => marks.claim(`file ${file}`))
      : [];
    if (first.length > 0) questions.push({ kind: 'files', paths: first });
  }
  if (canTell && marks.ageOf('compacted') !== undefined && owesCapsule()) questions.unshift({ kind: 'capsule' });

  const answers: string[] = [];
  for (const question of canTell ? questions : []) answers.push(await ask(question));
  return answers.filter(Boolean).join('\n');
}

function kept(prompt: string | undefined, policy: Policy): string | undefined {
  const isKeptOut = policy.excludesPrompts || /^(1|true|yes)$/i.test(process.env.CTX_NO_PROMPTS ?? '');
  return !prompt?.trim() || isKeptOut || prompt.toLowerCase().includes(KEEP_OUT)
    ? undefined
    : prompt.slice(0, LIMITS.query);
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
