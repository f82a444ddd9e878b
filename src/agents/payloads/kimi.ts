import type { Adapter, AgentEvent, Payload } from './event';
import { codeIn, commonFields, fileEventOf, objectOf, promptOf, textOf } from './fields';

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
      return { ...common, event: { kind: 'rest' } };
    case 'SessionEnd':
      return { ...common, event: { kind: 'end' } };
    default:
      return undefined;
  }
};

function toolEventOf(payload: Payload, succeeded: boolean): AgentEvent {
  const tool = textOf(payload.tool_name) ?? '';
  if (!/^(Bash|Shell)$/.test(tool)) return succeeded ? fileEventOf(tool, payload.tool_input) : { kind: 'other' };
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
