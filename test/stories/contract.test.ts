import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { CART, repository, SHOP } from '../support/project';

const TEST = 'node --test test/cart.test.js';
const success = (shop, more = {}, caller = {}) =>
  shop.do('finalize', { status: 'success', summary: 'tests pass', ...more }, caller);
const verdicts = ({ compliance: { verdict, findings } }) =>
  [verdict, ...Object.values(findings).map((finding) => finding.verdict)].join(' ');

async function save(shop, files) {
  shop.write(files);
  await shop.do('capture.saves', { paths: Object.keys(files).map((file) => shop.path(file)) });
}

/** A shop with an open task and a failing test, and a new session that has just resumed. */
async function resumed() {
  const shop = repository();
  await shop.do('checkpoint', { task: 'fix the cart total', files: ['src/cart.js'] });
  await shop.test();
  await shop.do('finalize', { status: 'failure', summary: 'reproduced' });
  return { shop, ...(await shop.do('resume', { task: 'the cart total' })) };
}

describe('the contract and its audit', () => {
  it('offers where to start and which test to run', async () => {
    const { contract, text } = await resumed();
    assert.deepEqual(contract.expectedFirstFiles, ['src/cart.js', 'test/cart.test.js']);
    assert.deepEqual([contract.testCommand, contract.strength], [TEST, 'strong']);
    assert.match(contract.firstAction, /^Open test\/cart\.test\.js:3/);
    assert.match(text, new RegExp(`^Test: ${TEST}$`, 'm'));
  });

  it('is followed and verified when the test passes on the final files, even after a commit', async () => {
    const { shop } = await resumed();
    await save(shop, { 'src/cart.js': CART.fixed });
    await shop.node(['--test']);
    shop.commit();
    const done = await success(shop);
    assert.equal(done.verification, 'verified');
    assert.equal(verdicts(done), 'followed followed followed followed followed');
    assert.equal((await shop.do('resume')).workState, null);
  });

  it('is violated and contradicted when success is claimed over a failing test, even a masked one', async () => {
    const { shop } = await resumed();
    await save(shop, { 'src/cart.js': `${CART.broken}// no\n` });
    const output = shop.ctx(['run', '--', ...TEST.split(' ')]).stdout;
    await shop.saw(`${TEST} || true`, 0, output);
    const done = await success(shop);
    assert.deepEqual([done.verification, done.compliance.verdict], ['contradicted', 'violated']);
    assert.match(await shop.capsule(), /tests pass \(contradicted: .*failed\)[^]*Open failure/);
    assert.equal((await shop.do('memory.list', { kind: 'strategy' })).total, 0);
  });

  it('is unverified after an edit by sed that follows the last pass, and carries the gap until it is closed', async () => {
    const { shop } = await resumed();
    await save(shop, { 'src/cart.js': CART.fixed });
    await shop.test();
    if (process.platform === 'win32') shop.write({ 'src/cart.js': CART.fixed.replaceAll('sum', 'all') });
    else execFileSync('sed', ['-i.bak', 's/sum/all/g', shop.path('src/cart.js')]);
    shop.remove('src/cart.js.bak');
    const done = await success(shop);
    assert.deepEqual([done.verification, done.basis], ['unverified', `files changed after ${TEST} passed`]);
    assert.deepEqual([done.compliance.verdict, done.handoff], ['partial', null]);

    await shop.saw('npx eslint .', 0);
    assert.deepEqual((await shop.do('resume')).workState.gaps, [`${TEST} has not passed since the last edit`]);
    await shop.test();
    assert.doesNotMatch(await shop.capsule(), /Gap|Continuing/);
  });

  it('is violated by edits wholly outside the scope, and partial when they spill over', async () => {
    const outside = (await resumed()).shop;
    await save(outside, { 'billing/tax.js': '1' });
    assert.equal(verdicts(await success(outside)), 'violated violated violated not_evaluated violated');

    const { shop } = await resumed();
    await save(shop, { 'src/cart.js': CART.fixed, 'billing/tax.js': '1' });
    await shop.test();
    assert.equal(verdicts(await success(shop)), 'partial followed partial followed followed');
  });

  it('is not evaluated with no resume, with nothing seen, or among several sessions without a key', async () => {
    const nothing = 'not_evaluated '.repeat(5).trim();
    const plain = repository();
    plain.write({ 'src/cart.js': CART.fixed });
    assert.equal(verdicts(await success(plain)), nothing);
    await plain.do('resume', { task: 'anything' });
    assert.equal(verdicts(await success(plain, { summary: 'only looked' })), nothing);

    const { shop } = await resumed();
    await shop.do('resume', {}, { agent: 'codex', session: 'other' });
    shop.write({ 'src/cart.js': CART.fixed });
    await shop.test();
    const done = await success(shop);
    assert.deepEqual([done.verification, verdicts(done)], ['verified', nothing]);
  });

  it("gives another request none of the open task's contract, and a Node project no pytest", async () => {
    const { shop } = await resumed();
    shop.write({ 'package.json': '{"scripts":{"test":"node --test"}}' });
    const { text, contract, workState } = await shop.do('resume', { task: 'write the release notes' });
    assert.deepEqual(
      [workState, contract.editScope, contract.testCommand, contract.strength],
      [null, [], 'npm test', 'weak'],
    );
    assert.doesNotMatch(text, /cart\.js|cart\.test|pytest/);
  });

  it('learns the narrowest command that passed in an area, and prefers it to the whole suite', async () => {
    const shop = repository({ ...SHOP, 'mail/send.js': '1' });
    await shop.do('resume', { task: 'fix the cart total' });
    await save(shop, { 'src/cart.js': CART.fixed });
    const passed = { cwd: shop.root, exitCode: 0, output: '# pass 1\n# fail 0\n', source: 'run' };
    await shop.do('capture.run', { ...passed, command: `${TEST} 2>&1 | tail -8`, durationMs: 6000 });
    await shop.do('capture.run', { ...passed, command: 'node --test', durationMs: 90_000 });
    await success(shop);
    shop.commit();

    const { contract, text } = await shop.do('resume', { task: 'add discounts to the cart' });
    assert.deepEqual(
      [contract.testCommand, contract.expectedFirstFiles[0], contract.strength],
      [TEST, 'src/cart.js', 'strong'],
    );
    assert.match(text, /^Test: .* \(6 s\)$/m);
    assert.equal((await shop.do('resume', { task: 'retry in mail/send.js' })).contract.testCommand, 'node --test');
    shop.remove('test/cart.test.js');
    assert.notEqual((await shop.do('resume', { task: 'add discounts to the cart' })).contract.testCommand, TEST);
  });

  it("infers the test command from the project's own files, nearest first", async () => {
    const script = '{"scripts":{"test":"vitest"}}';
    for (const [files, task, expected] of [
      [{ 'package.json': `\ufeff${script}`, 'pnpm-lock.yaml': '' }, 'x', 'pnpm test .'],
      [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}' }, 'x', undefined],
      [
        { 'package.json': script, 'api/pyproject.toml': '[tool.pytest]', 'api/uv.lock': '', 'api/a.py': '' },
        'see api/a.py',
        'uv run pytest api',
      ],
      [{ 'Cargo.toml': '' }, 'x', 'cargo test .'],
      [{ 'go.mod': '' }, 'x', 'go test ./... .'],
      [{ 'pom.xml': '' }, 'x', 'mvn test .'],
      [{ Makefile: 'all:\r\ncheck:\r\n' }, 'x', 'make check .'],
    ]) {
      const { contract } = await repository(files).do('resume', { task });
      assert.equal(contract ? `${contract.testCommand} ${contract.testFolder}` : undefined, expected);
      if (contract) assert.equal(contract.testSource, 'inferred');
    }
  });
});
