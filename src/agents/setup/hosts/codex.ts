import { join } from 'node:path';
import { HOOK_SECONDS, hookCommand, hookEntries } from '../hook-entries';
import { firstPresent, homeFrom, type Host, type Scope } from '../host';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'PreCompact', 'Stop', 'SessionEnd'];
/** The most that Codex allows at the end of a session. */
const END_SECONDS = 3;
const home = (): string => homeFrom('CODEX_HOME', '.codex');
const folder = (project: Scope): string => (project ? join(project, '.codex') : home());

export const codex: Host = {
  id: 'codex',
  title: 'Codex',
  programs: ['codex'],
  home,
  instructions: (project) =>
    firstPresent([join(project ?? home(), 'AGENTS.override.md')], join(project ?? home(), 'AGENTS.md')),
  mcp: { key: 'mcp_servers', file: (project) => join(folder(project), 'config.toml') },
  hooks: (project) => ({
    file: join(folder(project), 'hooks.json'),
    format: 'json',
    entries: hookEntries('codex', EVENTS, (event) => {
      const timeout = event === 'SessionEnd' ? END_SECONDS : HOOK_SECONDS;
      return { hooks: [{ type: 'command', command: hookCommand('codex', event, project), timeout }] };
    }),
  }),
  steps: (project) => [
    `${project ? 'Trust the project, then type' : 'Type'} /hooks and approve the ctx hooks: until then it skips them without a word.`,
    'For `codex exec` to save through ctx, add default_tools_approval_mode = "approve" under [mcp_servers.ctx].',
  ],
};
