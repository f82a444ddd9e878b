import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { parse } from 'smol-toml';
import { ALL_HOSTS, onPosix, stateOf } from '../setup/machine';
import { CTX, filesUnder, folder, Project } from '../support/project';
import { RESOURCES, SKILL, statesOf, userWith } from './library';

const sync = (where, ...flags) => where.ctx(['library', 'sync', '--yes', ...flags]);
const isLink = (where, name) => fs.lstatSync(where.path(name)).isSymbolicLink();
const outsideCtx = (user) => stateOf(user).filter(([name]) => !name.startsWith('.ctx'));
/** Runs ctx with one function of node:fs replaced. */
function withFault(user, source, args) {
  const fault = new Project(folder('fault'));
  fault.write({ 'fault.cjs': `const fs = require('node:fs'); ${source}` });
  return user.start(['--require', fault.path('fault.cjs'), CTX, ...args]);
}

describe('syncing the library', () => {
  it("writes each resource in each host's own place and format", () => {
    const { user } = userWith({ ...RESOURCES, 'library.toml': '' });
    assert.match(user.ctx(['library', 'sync', ...ALL_HOSTS]).stdout, /A sync would make[^]*Nothing was changed/);
    assert.deepEqual(outsideCtx(user), []);
    const { stdout, status } = sync(user, ...ALL_HOSTS);
    assert.equal(status, 0);
    assert.match(stdout, /unsupported instructions \(cursor\): it keeps no file/);

    const [url, command, args] = ['https://docs.example.test/mcp', 'npx', ['files']];
    const servers = (file, key = 'mcpServers') => JSON.parse(user.read(file))[key];
    const usual = {
      docs: { type: 'http', url, headers: { Authorization: 'Bearer ${DOCS_TOKEN}' } },
      files: { command, args, env: { FILES_TOKEN: '${FILES_TOKEN}' } },
    };
    assert.deepEqual(servers('.claude.json'), usual);
    assert.deepEqual(servers('.copilot/mcp-config.json'), usual);
    assert.deepEqual(servers('.gemini/settings.json'), {
      ...usual,
      docs: { httpUrl: url, headers: usual.docs.headers },
    });
    assert.deepEqual(servers('.cursor/mcp.json'), {
      docs: { url, headers: { Authorization: 'Bearer ${env:DOCS_TOKEN}' } },
      files: { type: 'stdio', command, args, env: { FILES_TOKEN: '${env:FILES_TOKEN}' } },
    });
    assert.deepEqual(servers('.config/opencode/opencode.json', 'mcp'), {
      docs: { type: 'remote', url, headers: { Authorization: 'Bearer {env:DOCS_TOKEN}' } },
      files: { type: 'local', command: [command, ...args], environment: { FILES_TOKEN: '{env:FILES_TOKEN}' } },
    });
    assert.deepEqual(servers('.kimi-code/mcp.json'), {
      docs: { url, bearerTokenEnvVar: 'DOCS_TOKEN' },
      files: { command, args },
    });
    const toml = (file) => JSON.parse(JSON.stringify(parse(user.read(file))));
    assert.deepEqual(toml('.codex/config.toml').mcp_servers, {
      docs: { url, bearer_token_env_var: 'DOCS_TOKEN' },
      files: { command, args, env_vars: ['FILES_TOKEN'] },
    });

    const agent = (fields) => `---\n${fields}\n---\n\nReport findings only.\n`;
    for (const file of [
      '.copilot/agents/reviewer.agent.md',
      '.gemini/agents/reviewer.md',
      '.cursor/agents/reviewer.md',
      '.kimi-code/agents/reviewer.md',
    ]) {
      assert.equal(user.read(file), agent('name: reviewer\ndescription: Reviews a diff.'));
    }
    assert.equal(
      user.read('.claude/agents/reviewer.md'),
      agent('name: reviewer\ndescription: Reviews a diff.\nmodel: haiku'),
    );
    assert.equal(
      user.read('.config/opencode/agents/reviewer.md'),
      agent('mode: subagent\ndescription: Reviews a diff.'),
    );
    assert.deepEqual(toml('.codex/agents/reviewer.toml'), {
      name: 'reviewer',
      description: 'Reviews a diff.',
      developer_instructions: 'Report findings only.',
    });
    for (const skills of ['.agents', '.claude'])
      assert.equal(user.read(`${skills}/skills/release-check/SKILL.md`), SKILL);
    for (const file of [
      '.copilot/copilot-instructions.md',
      '.claude/rules/library.md',
      '.codex/AGENTS.md',
      '.gemini/GEMINI.md',
      '.config/opencode/AGENTS.md',
      '.kimi-code/AGENTS.md',
    ]) {
      assert.match(user.read(file), /Keep commits small/);
    }
  });

  it('writes nothing when there is nothing to do, and removes only what it wrote', () => {
    const mine = {
      '.codex/AGENTS.md': '# Mine\r\n',
      '.codex/config.toml': '# keep\nmodel = "x"\n',
      '.claude.json': '{\n  // mine\n  "mcpServers": { "own": { "command": "x" } }\n}\n',
      '.claude/skills/own/SKILL.md': SKILL,
    };
    const { user } = userWith(RESOURCES, mine);
    const before = outsideCtx(user);
    sync(user);
    assert.match(user.read('.codex/AGENTS.md'), /^# Mine\r\n\r\n<!-- ctx-library:begin -->\r\n# My rules/);
    const times = () =>
      fs.readdirSync(user.root, { recursive: true }).map((name) => [name, fs.lstatSync(user.path(name)).ctimeMs]);
    const settled = times();
    assert.match(sync(user).stdout, /^Nothing to sync/);
    assert.deepEqual(times(), settled);
    for (const name of ['instructions.md', 'skills', 'subagents', 'mcp']) user.remove(`.ctx/library/${name}`);
    assert.equal(sync(user).status, 0);
    assert.deepEqual(outsideCtx(user), before);
  });

  onPosix('keeps a link current, gives a project its own snapshot, and knows its clones and worktrees', () => {
    const { user, library, project } = userWith({ ...RESOURCES, 'library.toml': 'agents = []\n' });
    const shop = project();
    shop.git('remote', 'add', 'origin', 'git@example.test:acme/shop.git');
    shop.json(['library', 'project']);
    const choose = (mode) =>
      library({
        'projects/shop/project.toml': `remotes = ["https://example.test/acme/Shop"]\nmode = "${mode}"\nagents = ["codex"]\nskills = ["release-check"]\n`,
      });
    choose('link');
    const tree = Object.assign(shop.worktree('feature'), { env: user.env });
    for (const checkout of [shop, tree, project('other')]) sync(checkout);
    library({ 'skills/release-check/scripts/tag.sh': 'git tag -s\n' });
    for (const checkout of [shop, tree]) {
      assert.equal(checkout.read('.agents/skills/release-check/scripts/tag.sh'), 'git tag -s\n');
      assert.equal(checkout.git('status', '--short'), '');
    }
    choose('copy');
    sync(shop);
    library({ 'skills/release-check/scripts/tag.sh': 'later\n' });
    assert.equal(shop.read('.agents/skills/release-check/scripts/tag.sh'), 'git tag -s\n');
    assert.equal(shop.git('status', '--short'), '?? .agents/');
    assert.deepEqual(statesOf(shop), ['outdated release-check codex', 'outdated release-check codex']);
    choose('link');
    sync(shop);
    assert.ok(isLink(tree, '.agents/skills/release-check'));
    assert.equal(user.read('.ctx/library/skills/release-check/SKILL.md'), SKILL);
  });

  it('shows drift and conflicts with a diff, and overwrites only when asked, with a backup', () => {
    const { user, library } = userWith(
      { ...RESOURCES, 'library.toml': 'mode = "copy"\nagents = ["claude"]\n' },
      { '.claude/agents/reviewer.md': 'my own reviewer\n' },
    );
    assert.equal(sync(user).status, 1);
    user.write({
      '.claude/skills/release-check/SKILL.md': `${SKILL}My own step.\n`,
      '.claude/rules/library.md': user.read('.claude/rules/library.md').replace('small', 'tiny'),
      '.claude.json': user.read('.claude.json').replace('"command": "npx"', '"command": "npx", "timeout": 5'),
    });
    library({ 'instructions.md': 'Keep commits atomic.\n', 'mcp/files.toml': 'command = "bunx"\n' });
    sync(user);
    assert.deepEqual(statesOf(user), [
      'conflict instructions claude',
      'edited release-check claude',
      'conflict reviewer claude',
    ]);
    assert.match(
      user.ctx(['library', 'status']).stdout,
      /-Keep commits tiny\.\n\s+\+Keep commits atomic\.[^]*-My own step/,
    );
    assert.deepEqual(JSON.parse(user.read('.claude.json')).mcpServers.files, { timeout: 5, command: 'bunx', args: [] });

    user.remove('.ctx/library/skills/release-check');
    const { backup } = user.json([
      'library',
      'sync',
      '--yes',
      '--overwrite',
      'reviewer',
      '--overwrite',
      'instructions',
      '--agent',
      'claude',
      '--dry-run',
    ]);
    assert.equal(backup, undefined);
    sync(user, '--overwrite', 'reviewer');
    assert.match(user.read('.claude/agents/reviewer.md'), /Report findings/);
    assert.deepEqual(
      filesUnder(user.path('.ctx/backups')).map((file) => fs.readFileSync(file, 'utf8')),
      ['my own reviewer\n'],
    );
    assert.match(user.read('.claude/skills/release-check/SKILL.md'), /My own step/);
  });

  it('copies, and says so, where links cannot be made', async () => {
    const { user } = userWith(RESOURCES);
    const { stdout } = await withFault(
      user,
      "fs.symlinkSync = () => { throw Object.assign(new Error('no'), { code: 'EPERM' }); };",
      ['library', 'sync', '--yes'],
    );
    assert.match(stdout, /No link can be made here, so 6 copies were written/);
    assert.ok(!isLink(user, '.agents/skills/release-check'));
    assert.equal(user.read('.agents/skills/release-check/SKILL.md'), SKILL);
    assert.deepEqual(statesOf(user), []);
  });

  it('leaves each file whole when it is killed, and the next sync finishes', async () => {
    for (const renames of [2, 4, 5, 9, 13]) {
      const { user } = userWith(
        { ...RESOURCES, 'library.toml': 'mode = "copy"\nagents = ["claude", "codex"]\n' },
        { '.claude.json': '{"theme": "dark"}' },
      );
      const kill = `const rename = fs.renameSync; let n = 0; fs.renameSync = (...a) => ++n === ${renames} ? process.kill(process.pid, 'SIGKILL') : rename(...a);`;
      assert.equal((await withFault(user, kill, ['library', 'sync', '--yes'])).status, null);
      assert.equal(JSON.parse(user.read('.claude.json')).theme, 'dark');
      assert.equal(sync(user).status, 0);
      assert.deepEqual(statesOf(user), []);
    }
  });

  it('names what is broken with its line, keeps its copies, and syncs the rest however it was saved', () => {
    const { user, library } = userWith(RESOURCES);
    sync(user);
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
    library({
      'mcp/docs.toml': 'url = "https://docs.example.test"\n\nheaders = [\n=\n',
      'subagents/reviewer.md': '---\ndescription: fine\nagents: [claude\n---\nText\n',
      'subagents/bad name.md': '---\ndescription: x\n---\n',
      'mcp/Wide.TOML': utf16('# mine\r\nCommand = "wide"\r\n'),
      'skills/wide/skill.md': utf16(SKILL.replaceAll('\n', '\r\n')),
      'projects/shop/project.toml': '# shop\nskills = ["../../etc"]\nmcp = ["nowhere"]\n',
    });
    const { stdout, status } = sync(user);
    assert.equal(status, 1);
    for (const named of [
      /docs\.toml, line 4/,
      /reviewer\.md, line [34]: in its front matter/,
      /"bad name" is not a safe file name/,
      /project\.toml, line 2: "..\/..\/etc" is not a safe/,
      /line 3: mcp\/ has no nowhere/,
    ])
      assert.match(stdout, named);
    assert.deepEqual(Object.keys(JSON.parse(user.read('.claude.json')).mcpServers), ['docs', 'files', 'Wide']);
    assert.match(user.read('.claude/agents/reviewer.md'), /Report findings/);
    assert.equal(user.read('.claude/skills/wide/SKILL.md'), SKILL);
  });

  onPosix('follows no link that a clone brings, and is not written into by `ctx init`', () => {
    const { user, library, project } = userWith(RESOURCES);
    const [shop, outside] = [project(), new Project(folder('outside'))];
    shop.json(['library', 'project']);
    library({
      'projects/shop/project.toml': `${user.read('.ctx/library/projects/shop/project.toml').replace(/^subagents.*/m, 'subagents = ["reviewer"]')}agents = ["claude"]\n`,
    });
    fs.symlinkSync(outside.root, shop.path('.claude'));
    assert.match(sync(shop).stdout, /blocked .*it leads out of the project/);
    assert.deepEqual(filesUnder(outside.root), []);

    assert.ok(isLink(user, '.codex/AGENTS.md'));
    user.json(['init', '--yes', '--agent', 'codex']);
    assert.equal(user.read('.ctx/library/instructions.md'), RESOURCES['instructions.md']);
    assert.match(user.read('.codex/AGENTS.md'), /Keep commits small[^]*ctx:begin/);
    assert.deepEqual(statesOf(user), ['blocked reviewer claude']);
  });
});
