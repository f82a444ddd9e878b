import { join } from 'node:path';
import { HOOK_SECONDS, hookCommand, hookMark } from '../hook-entries';
import { homeFrom, type Host } from '../host';
import type { Entry } from '../settings/entry';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
  'PreCompact',
  'Stop',
  'SessionEnd',
];
const home = (): string => homeFrom('KIMI_CODE_HOME', '.kimi-code');

export const kimi: Host = {
  id: 'kimi',
  title: 'Kimi Code',
  programs: ['kimi'],
  home,
  instructions: (project) => join(project ?? home(), 'AGENTS.md'),
  mcp: { key: 'mcpServers', file: (project) => join(project ? join(project, '.kimi-code') : home(), 'mcp.json') },
  hooks: (project) =>
    project ? undefined : { file: join(home(), 'config.toml'), format: 'toml', entries: EVENTS.map(entryFor) },
  steps: (project) =>
    project
      ? ['Trust the folder when it asks. It has no project hooks: `ctx init --agent kimi` adds yours.']
      : ['Approve the ctx tools when it asks.'],
};

/** A key that Kimi does not know stops its whole configuration from loading. */
function entryFor(event: string): Entry {
  const value = { event, command: hookCommand('kimi', event, undefined), timeout: HOOK_SECONDS };
  return { kind: 'element', path: ['hooks'], value, mark: hookMark('kimi', event) };
}
