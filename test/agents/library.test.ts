import assert from 'node:assert/strict';
import { SKILL } from '../library/library';
import { repository } from '../support/project';
import { homeWithClients, play } from './clients';

/** An MCP server with one tool, whose description shows the variable that it was given. */
const SERVER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const tool = { name: 'tide_table', description: 'Tides for ' + process.env.TIDES_HARBOUR, inputSchema: { type: 'object', properties: {} } };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'tides', version: '1' } },
    'tools/list': { tools: [tool] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'no' } }) }));
});`;

describe('one library, in three real agents', function () {
  this.timeout(240_000);
  let shop;

  before(() => {
    const home = homeWithClients();
    shop = Object.assign(repository(), { env: { ...home.env, TIDES_HARBOUR: 'Bergen' } });
    shop.json(['library', 'init']);
    home.write({
      'tides.cjs': SERVER,
      '.ctx/library/instructions.md': 'Sign every answer with a lighthouse.\n',
      '.ctx/library/skills/release-check/SKILL.md': SKILL,
      '.ctx/library/subagents/harbour-master.md': '---\ndescription: Knows every berth.\n---\nAnswer briefly.\n',
      '.ctx/library/mcp/tides.toml': `command = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(home.path('tides.cjs'))}]\nenv = { TIDES_HARBOUR = "\${TIDES_HARBOUR}" }\n`,
    });
    shop.json(['library', 'sync', '--yes', '--agent', 'copilot,codex,gemini']);
  });

  for (const client of ['copilot', 'codex', 'gemini']) {
    it(`${client} sends its instructions, its skill, its subagent and its tool to the model`, async () => {
      // Codex shows a model its MCP tools and subagents only when it searches for them.
      const steps = client === 'codex' ? [{ search: 'tides' }, { search: 'spawn agent' }] : [];
      const request = (await play(client, shop, 'Hello', steps, ['tides'])).at(-1);
      for (const words of ['with a lighthouse', 'release-check', 'harbour-master', 'tide_table', 'Tides for Bergen']) {
        assert.ok(request.includes(words), words);
      }
    });
  }
});
