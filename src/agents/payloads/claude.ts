import type { Adapter, AgentEvent, Payload } from './event';
import { codeIn, commonFields, fileEventOf, nestedAnswer, numberOf, objectOf, promptOf, textOf } from './fields';

export const claude: Adapter = (event, payload) => {
  const common = commonFields(payload);
  const answer = nestedAnswer(event);
  switch (event) {
    case 'SessionStart':
      return { ...common, event: { kind: 'start', isAfterCompaction: payload.source === 'compact' }, answer };
    case 'UserPromptSubmit':
      return { ...common, event: promptOf(payload.prompt), answer };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { ...common, event: toolEventOf(payload, event === 'PostToolUse'), answer };
    case 'PreCompact':
      return { ...common, event: { kind: 'compact' } };
    // Context given at Stop would make the agent go on.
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
  if (tool !== 'Bash' && tool !== 'PowerShell')
    return succeeded ? fileEventOf(tool, payload.tool_input) : { kind: 'other' };
  const input = objectOf(payload.tool_input);
  const response = objectOf(payload.tool_response);
  const run = { kind: 'run', command: textOf(input.command), durationMs: numberOf(payload.duration_ms) } as const;
  if (succeeded) {
    // A command that went to the background has only started, and some non-zero codes are passed off as success.
    const isUnknown =
      response.interrupted || input.run_in_background || response.backgroundTaskId || response.returnCodeInterpretation;
    return {
      ...run,
      output: [response.stdout, response.stderr].flatMap((part) => textOf(part) ?? []).join('\n'),
      exitCode: isUnknown ? null : 0,
    };
  }
  const error = textOf(payload.error) ?? '';
  const exitCode = payload.is_interrupt ? undefined : codeIn(error, /^Exit code (\d+)/);
  return { ...run, output: error.replace(/^Exit code \d+\n?/, ''), exitCode: exitCode ?? null };
}
