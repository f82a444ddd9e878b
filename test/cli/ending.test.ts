import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { CTX, ENV, filesUnder, folder, repository } from '../support/project';

describe('a process that ends before its work is done', () => {
  const FAULTS = {
    'nothing keeps it alive': 'globalThis.setImmediate = () => {};',
    'something calls exit(0)': 'WebAssembly.Module = function () { process.exit(0); };',
  };
  const MCP = [
    {
      id: 1,
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } },
    },
    { id: 2, method: 'tools/call', params: { name: 'ctx_checkpoint', arguments: { task: 'cart' } } },
  ]
    .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    .join('');

  for (const [name, fault] of Object.entries(FAULTS)) {
    it(`does not exit 0 when ${name}`, () => {
      const preload = path.join(folder(), 'fault.cjs');
      writeFileSync(preload, fault);
      for (const args of [['checkpoint', '--task', 'cart'], ['mcp']]) {
        const options = { cwd: repository().root, env: ENV, encoding: 'utf8', input: MCP };
        const { status, stderr } = spawnSync(process.execPath, ['--require', preload, CTX, ...args], options);
        assert.equal(status, 1, args[0]);
        assert.match(stderr, /ended before its work was done/);
        assert.equal(spawnSync(process.execPath, [CTX, ...args], options).status, 0);
      }
    });
  }
});

describe('the cache of compiled code', () => {
  it('is made at first use, and does no harm when it is cut short', () => {
    const [shop, home] = [repository(), folder('home')];
    shop.env = { ...ENV, HOME: home, USERPROFILE: home };
    shop.json(['checkpoint', '--task', 'cart']);
    const caches = filesUnder(path.join(home, '.ctx', 'cache'));
    assert.ok(caches.some((file) => path.basename(file).startsWith('cli.js-')));
    for (const file of caches) writeFileSync(file, 'a,b\nnot code');
    assert.equal(shop.json(['resume']).workState.task, 'cart');
  });
});
