import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packagePath } from '../../../repo/assets';
import { ctxHome } from '../../../repo/home';
import { firstPresent, homeFrom, type Host } from '../host';

const home = (): string =>
  resolve(process.env.OPENCODE_CONFIG_DIR || join(homeFrom('XDG_CONFIG_HOME', '.config'), 'opencode'));

export const opencode: Host = {
  id: 'opencode',
  title: 'OpenCode',
  programs: ['opencode'],
  home,
  instructions(project) {
    const own = join(project ?? home(), 'AGENTS.md');
    return firstPresent([own, join(project ?? join(homedir(), '.claude'), 'CLAUDE.md')], own);
  },
  mcp: {
    key: 'mcp',
    file(project) {
      const usual = join(project ?? home(), 'opencode.json');
      return firstPresent([usual, `${usual}c`], usual);
    },
    spell: ({ command, args }) => ({ type: 'local', command: [command, ...args] }),
  },
  hooks(project) {
    const plugin = readFileSync(packagePath('resources', 'agents', 'opencode-plugin.mjs'), 'utf8');
    const text = project ? plugin : plugin.replace("'.ctx'", () => JSON.stringify(resolve(ctxHome())));
    return {
      file: join(project ? join(project, '.opencode') : home(), 'plugins', 'ctx.js'),
      format: 'file',
      entries: [{ kind: 'file', text, mark: 'Written by `ctx init`' }],
    };
  },
  steps: () => [],
};
