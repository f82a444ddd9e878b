/** Copilot CLI and both of VS Code's harnesses. Events come in camelCase or PascalCase, with fields to match. */
import type { Adapter, AgentEvent, Payload } from './event';
import { codeIn, commonFields, fileEventOf, objectOf, promptOf, tailOf, textOf } from './fields';

const TRAILER = /<shellId: (\S+) completed with exit code (-?\d+)>\s*$/;
const RUNNING = /<command with shellId: (\S+) is still running/;
const SAVED_OUTPUT = /^Output too large[^\n]*Saved to: ([^\n]*copilot-tool-output[^\n/\\]*)\n/;
const SAVED_BYTES = 256 * 1024;

export const copilot: Adapter = (event, payload) => {
  const common = commonFields(payload);
  // The CLI reads the top-level field, and VS Code's Local harness the nested one.
  const answerAs = (hookEventName: string) => (additionalContext: string) =>
    JSON.stringify({ additionalContext, hookSpecificOutput: { hookEventName, additionalContext } });
  switch (event.toLowerCase()) {
    case 'sessionstart':
      return {
        ...common,
        event: { kind: 'start', prompt: textOf(payload.initialPrompt, payload.initial_prompt) },
        answer: answerAs('SessionStart'),
      };
    case 'userpromptsubmitted':
    case 'userpromptsubmit':
      return { ...common, event: promptOf(payload.prompt), answer: answerAs('UserPromptSubmit') };
    case 'posttooluse':
      return { ...common, event: toolEventOf(payload), answer: answerAs('PostToolUse') };
    case 'posttoolusefailure':
      return { ...common, event: { kind: 'other' } };
    case 'precompact':
      return { ...common, event: { kind: 'compact' } };
    case 'agentstop':
    case 'stop':
      return { ...common, event: { kind: 'rest' } };
    case 'sessionend':
      return { ...common, event: { kind: 'end' } };
    default:
      return undefined;
  }
};

function toolEventOf(payload: Payload): AgentEvent {
  const tool = textOf(payload.toolName, payload.tool_name) ?? '';
  const input = payload.toolArgs ?? payload.tool_input;
  const result = objectOf(payload.toolResult ?? payload.tool_result);
  const text = textOf(result.textResultForLlm, result.text_result_for_llm, payload.tool_response) ?? '';
  const isLate = /^read_(bash|powershell)$/.test(tool);
  if (!isLate && !/^(bash|powershell|run_in_terminal)$/i.test(tool)) return fileEventOf(tool, input);

  const ending = text.slice(-600);
  const running = RUNNING.exec(ending)?.[1];
  const trailer = TRAILER.exec(ending);
  if (isLate && !trailer) return { kind: 'other' };
  const printed = trailer ? text.slice(0, -trailer[0].length) : text;
  return {
    kind: 'run',
    command: isLate ? undefined : textOf(objectOf(input).command),
    output: tailOf(SAVED_OUTPUT.exec(text)?.[1], SAVED_BYTES) || printed,
    exitCode: trailer ? Number(trailer[2]) : (codeIn(ending, /\nCommand exited with code (\d+)\s*$/) ?? null),
    shell: running ?? trailer?.[1],
    isRunning: running !== undefined,
  };
}
