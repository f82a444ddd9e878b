import * as path from 'node:path';
import { home } from '../setup/machine';
import { repository } from '../support/project';

export const SKILL = '---\nname: release-check\ndescription: Steps before a release.\n---\n\nRun the whole suite.\n';
export const RESOURCES = {
  'instructions.md': '# My rules\n\nKeep commits small.\n',
  'skills/release-check/SKILL.md': SKILL,
  'skills/release-check/scripts/tag.sh': 'git tag\n',
  'subagents/reviewer.md': '---\ndescription: Reviews a diff.\nclaude:\n  model: haiku\n---\nReport findings only.\n',
  'mcp/files.toml': 'command = "npx"\nargs = ["files"]\n[env]\nFILES_TOKEN = "${FILES_TOKEN}"\n',
  'mcp/docs.toml': 'url = "https://docs.example.test/mcp"\n[headers]\nAuthorization = "Bearer ${DOCS_TOKEN}"\n',
};

/** A user with a library, and a repository that they work in. */
export function userWith(files = {}, homeFiles = {}) {
  const user = home(homeFiles, { keepPath: true });
  user.json(['library', 'init']);
  const library = (some) =>
    user.write(Object.fromEntries(Object.entries(some).map(([name, text]) => [path.join('.ctx/library', name), text])));
  library({ 'library.toml': 'agents = ["claude", "codex"]\n', ...files });
  const project = (name = 'shop') => Object.assign(repository(undefined, name), { env: user.env });
  return { user, library, project };
}

export const statesOf = (where) =>
  where
    .json(['library', 'status'])
    .resources.filter(({ state }) => state !== 'current')
    .map(({ state, name, hosts }) => `${state} ${name} ${hosts}`);
