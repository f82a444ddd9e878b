import assert from 'node:assert/strict';
import { CTX, ENV, repository } from '../support/project';

const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const parsed = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('the ctx command', () => {
  it('answers in the documented JSON, from anywhere with --repo', () => {
    const shop = repository();
    const json = (...args) => shop.json([...args, '--repo', shop.root], { cwd: ENV.HOME });
    const has = (object, fields) =>
      assert.deepEqual(
        fields.split(' ').filter((field) => !(field in object)),
        [],
      );
    has(
      json('checkpoint', '--task', 'cart', '--discarded', 'a', '--discarded', 'b', '--file', 'src/cart.js'),
      'workState lease',
    );
    has(
      json('finalize', '--status', 'Partial', '--summary', 's', '--next', 'n'),
      'id text verification filesEdited compliance',
    );
    const resumed = json('resume', '--budget', '200');
    has(resumed, 'text tokens revision workState contract loaded omitted warnings');
    has(resumed.loaded[0], 'id kind role reason confidence freshness paths');
    assert.deepEqual(resumed.workState.discarded, ['a', 'b']);
    const { id } = json('memory', 'add', 'cents', 'only', '--kind', 'constraint', '--tag', 'Money');
    assert.equal(json('memory', 'search', 'money').items[0].id, id);
    const { items, total } = json('memory', 'list', '--kind', 'constraint');
    assert.deepEqual(
      [total, items[0].id, items[0].kind, items[0].state, items[0].text],
      [1, id, 'constraint', 'active', 'cents only'],
    );
    has(json('handoff', 'list').items[0], 'id');
    has(json('doctor').checks[0], 'name status detail remedy');
  });

  it('names the flag that is wrong and exits 2, and exits 1 for an unknown id', () => {
    const shop = repository();
    for (const [args, message, status] of [
      [['resume', '--budget', '10'], /--budget: must be at least 64/, 2],
      [['resume', '--budget', 'many'], /--budget: must be a number/, 2],
      [['resume', '--tier', 'all'], /--tier: must be one of resume, evidence, audit/, 2],
      [['finalize', '--status', 'success'], /--summary: required/, 2],
      [['checkpoint'], /--task: required/, 2],
      [['memory', 'add', ' '], /text: must not be empty/, 2],
      [['memory', 'clear'], /--yes/, 2],
      [['resume', '--repo', 'nowhere'], /--repo: .* is not a folder/, 2],
      [['resmue'], /Did you mean resume/, 2],
      [['memory', 'show', 'abcdef'], /Nothing has the id abcdef/, 1],
    ]) {
      const result = shop.ctx(args);
      assert.match(result.stderr, message);
      assert.equal(result.status, status, args.join(' '));
    }
    assert.equal(JSON.parse(shop.ctx(['memory', 'show', 'abcdef', '--json']).stdout).error.code, 'not-found');
    assert.match(shop.ctx(['memory', 'add', '--help']).stdout, /--supersedes/);
  });

  it('passes on the input, output and exit code of a command, and records its failure', () => {
    const shop = repository();
    const script =
      'process.stdout.write(require("fs").readFileSync(0)); console.error(process.argv[1]); process.exitCode = 3';
    const input = Buffer.alloc(3_000_000, Buffer.from([0, 255, 10, 65]));
    const run = shop.ctx(['run', '--', 'node', '-e', script, '$HOME; --json'], { input, encoding: 'buffer' });
    assert.deepEqual([run.status, run.stdout.equals(input), String(run.stderr)], [3, true, '$HOME; --json\n']);
    assert.equal(shop.ctx(['run', 'no-such-program-here']).status, 127);
    assert.deepEqual(shop.json(['memory', 'list', '--kind', 'failure']).items, []);
    assert.equal(shop.ctx(['run', '--', 'RATE=7 %', 'node', '-p', 'process.env.RATE']).stdout, '7 %\n');
    assert.equal(shop.ctx(['run', '--', 'node', '--test', 'test/cart.test.js']).status, 1);
    assert.equal(shop.json(['memory', 'list', '--kind', 'failure']).items.length, 1);

    shop.write({ '.git/ctx/journal.json': '{"format":9}' });
    const broken = shop.ctx(['run', 'node', '-p', '1']);
    assert.deepEqual([broken.status, broken.stdout], [0, '1\n']);
    assert.match(broken.stderr, /not recorded/);
  });

  it('works, with a warning, where Git is missing', () => {
    const shop = repository();
    const env = { ...ENV, PATH: '' };
    assert.match(shop.ctx(['checkpoint', '--task', 'cart'], { env }).stderr, /Git was not found\. Install Git/);
    assert.match(shop.ctx(['resume'], { env }).stdout, /^Continuing "cart"/);
    assert.match(shop.ctx(['doctor'], { env }).stdout, /^error +Git/m);
  });

  it('reads JSON Lines however they were saved, and stores nothing when a line is bad', () => {
    const shop = repository();
    const clean = lines([
      { kind: 'decision', text: 'één' },
      { kind: 'note', text: 'two', tags: ['x'] },
    ]);
    const saved = `\ufeff# mine\r\n\r\n${clean.replaceAll('\n', '\r\n')}`;
    for (const input of [clean.trim(), saved, Buffer.from(saved, 'utf16le'), clean.replace('decision', 'Decision')]) {
      assert.equal(parsed(shop.ctx(['memory', 'add', '--stdin', '--json'], { input }).stdout).length, 2);
    }
    assert.match(
      shop.ctx(['memory', 'add', '--stdin'], { input: `${clean}{"kind":"note"}\n` }).stderr,
      /Line 3: text: required/,
    );
    assert.match(shop.ctx(['memory', 'add', '--stdin'], { input: `${clean}oops` }).stderr, /Line 3 is not JSON/);
    assert.equal(shop.json(['memory', 'search', 'een']).total, 4);
  });

  it('observes runs from another machine, and records none on a dry run', () => {
    const shop = repository();
    const at = { cwd: '/srv/ci/shop', root: '/srv/ci/shop' };
    const input = lines([
      { ...at, command: 'gcc a.c', exitCode: 1, output: '/srv/ci/shop/a.c:3:1: error: expected declaration\n' },
      { ...at, command: 'ls', exitCode: 0, output: '' },
      { ...at, command: 'make', exitCode: null, output: '' },
    ]);
    const results = parsed(shop.ctx(['observe', '--dry-run', '--json'], { input }).stdout);
    assert.deepEqual(
      results.map(({ outcome }) => outcome),
      ['fail', 'pass', 'unknown'],
    );
    assert.deepEqual([results[0].failure.file, results[0].failure.line, results[1].failure], ['a.c', 3, null]);
    assert.deepEqual(shop.storedFiles(), []);
    shop.ctx(['observe'], { input });
    assert.equal(shop.json(['memory', 'list', '--kind', 'failure']).total, 1);
  });

  it('finds the error at the end of 60 MB of output in one line of input, under a small heap', async () => {
    const shop = repository();
    const output = `${'compiling "é" \\ \u0001\n'.repeat(2_000_000)}a.c:9:1: error: the last word\n`;
    const input = lines([{ command: 'gcc a.c', output, exitCode: 1 }]);
    const { stdout } = await shop.start(['--max-old-space-size=64', CTX, 'observe', '--dry-run', '--json'], input);
    assert.match(JSON.parse(stdout).failure.message, /the last word/);
  });
});
