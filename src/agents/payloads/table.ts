import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { cursor } from './cursor';
import type { Adapter, Payload } from './event';
import { gemini } from './gemini';
import { kimi } from './kimi';
import { opencode } from './opencode';

export const ADAPTERS = { copilot, claude, codex, gemini, cursor, opencode, kimi } satisfies Record<string, Adapter>;
export type HostName = keyof typeof ADAPTERS;

export function isHostName(name: string): name is HostName {
  return Object.hasOwn(ADAPTERS, name);
}

/** Copilot and Cursor also run the hooks in Claude Code's settings, with payloads of their own. */
export function senderOf(named: HostName, payload: Payload, environment: NodeJS.ProcessEnv): HostName {
  if (named !== 'claude') return named;
  if ('cursor_version' in payload) return 'cursor';
  const isCopilots = 'tool_result' in payload || (environment.COPILOT_CLI === '1' && 'timestamp' in payload);
  return isCopilots ? 'copilot' : named;
}
