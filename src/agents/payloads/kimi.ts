import { homedir } from 'node:os';
import * as path from 'node:path';
import { listFolder, statOf } from '../../repo/files';
import type { Adapter, AgentEvent, Payload } from './event';
import { codeIn, commonFields, fileEventOf, objectOf, textOf } from './fields';
import { planEventOf } from './plans';
import { promptOf } from './prompts';
import { type Moment, wordsAtEnd } from './transcript-end';

/** Kimi Code takes context at a prompt only, as plain text. The capsule therefore comes with the first prompt. */
export const kimi: Adapter = (event, payload) => {
  const common = commonFields(payload);
  switch (event) {
    case 'SessionStart':
      return { ...common, event: { kind: 'start' } };
    case 'UserPromptSubmit':
      return { ...common, event: promptOf(payload.prompt), answer: (text) => text };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { ...common, event: toolEventOf(payload, event === 'PostToolUse') };
    case 'PreCompact':
      return { ...common, event: { kind: 'compact' } };
    case 'Stop':
      return { ...common, event: { kind: 'rest', ...wordsAtEnd(transcriptOf(common.session), momentsOf) } };
    case 'SessionEnd':
      return { ...common, event: { kind: 'end' } };
    default:
      return undefined;
  }
};

function toolEventOf(payload: Payload, succeeded: boolean): AgentEvent {
  const tool = textOf(payload.tool_name) ?? '';
  if (!/^(Bash|Shell)$/.test(tool))
    return succeeded
      ? (planEventOf(tool, payload.tool_input, payload.tool_output) ?? fileEventOf(tool, payload.tool_input))
      : { kind: 'other' };
  const input = objectOf(payload.tool_input);
  const text = textOf(payload.tool_output, payload.error, objectOf(payload.error).message) ?? '';
  const failedWith = codeIn(text, /Command failed with exit code: (\d+)/);
  return {
    kind: 'run',
    command: textOf(input.command),
    output: text.replace(/Command failed with exit code: \d+\.?/, ''),
    exitCode: succeeded && !input.run_in_background ? 0 : (failedWith ?? null),
    folder: textOf(input.cwd),
  };
}

/** Its payloads name no transcript. Sessions lie in a folder for each working directory. */
function transcriptOf(session = ''): string | undefined {
  const sessions = path.join(process.env.KIMI_CODE_HOME || path.join(homedir(), '.kimi-code'), 'sessions');
  return listFolder(sessions)
    .map((name) => path.join(sessions, name, path.basename(session), 'agents', 'main', 'wire.jsonl'))
    .find(statOf);
}

function momentsOf(line: Payload): Moment[] {
  if (line.type === 'turn.prompt') return [{ is: 'prompt' }];
  if (line.type === 'context.apply_compaction') return [{ is: 'summary', text: textOf(line.summary) }];
  const { type, part } = objectOf(line.event);
  if (type === 'tool.call') return [{ is: 'tool' }];
  return type === 'content.part' && objectOf(part).type === 'text'
    ? [{ is: 'text', text: textOf(objectOf(part).text) }]
    : [];
}
