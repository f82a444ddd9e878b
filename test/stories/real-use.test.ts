import assert from 'node:assert/strict';
import { CART, repository, SHOP } from '../support/project';

describe('what a capsule says after everyday slips', () => {
  for (const [typo, output, corrected] of [
    ['node --test test/crat.test.js', "Could not find '/somewhere/test/crat.test.js'", 'node --test test/cart.test.js'],
    [
      'pytest tests/test_crat.py',
      'ERROR: file or directory not found: tests/test_crat.py',
      'pytest tests/test_cart.py',
    ],
    [
      'python3 -m unittest tests.test_crat',
      "ModuleNotFoundError: No module named 'tests.test_crat'\n\nFAILED (errors=1)",
      'python3 -m unittest tests.test_cart',
    ],
  ]) {
    it(`keeps nothing of ${typo}, and holds it against no claim`, async () => {
      const shop = repository();
      await shop.saw(typo, 1, output);
      await shop.saw(corrected, 0);
      assert.equal((await shop.do('finalize', { status: 'success', summary: 'done' })).verification, 'verified');
      assert.deepEqual((await shop.do('overview')).failures, []);
    });
  }

  it('still holds a missing import against a claim', async () => {
    const shop = repository();
    await shop.saw(
      'python3 -m unittest tests.test_cart',
      1,
      "ModuleNotFoundError: No module named 'requests'\n\nFAILED (errors=1)",
    );
    await shop.saw('python3 -m unittest tests.test_tax', 0);
    assert.equal((await shop.do('finalize', { status: 'success', summary: 'done' })).verification, 'contradicted');
  });

  it('knows merged work after later edits and the deletion of its branch', async () => {
    const shop = repository();
    shop.git('switch', '-qc', 'topic');
    await shop.capsule('count quantities');
    shop.write({ 'src/cart.js': CART.fixed });
    shop.commit();
    await shop.do('finalize', {
      status: 'partial',
      summary: 'done',
      next: 'merge it',
      decisions: ['quantities are whole'],
    });
    shop.write({ 'src/cart.js': 'exports.total = () => 30;\n' });
    shop.commit();
    shop.git('switch', '-q', 'main');
    shop.git('merge', '-q', '--no-ff', '--no-edit', 'topic');
    shop.git('branch', '-d', 'topic');
    const capsule = await shop.capsule();
    assert.match(capsule, /landed here from topic[^]*Next: merge it .*written before it landed/);
    assert.doesNotMatch(capsule, /unmerged/);
  });

  it('follows a function that was renamed', async () => {
    const source = (name) => ({ 'src/tax.js': `function ${name}(country) {\n  return RATES[country];\n}\n` });
    const shop = repository({ ...SHOP, ...source('rateOf') });
    await shop.do('memory.add', { text: 'rateOf is set by law', files: ['src/tax.js'] });
    shop.write(source('vatFor'));
    assert.match(await shop.capsule('set by law'), /rateOf is now vatFor/);
    assert.match((await shop.do('why', { file: 'src/tax.js:vatFor' })).text, /set by law/);
  });

  it('tells a fix from a dead end in the same file', async () => {
    const shop = repository();
    for (const code of [
      CART.broken,
      'exports.total = () => 31;\n',
      'exports.total = () => 31;\nexports.total = () => 30;\n',
    ]) {
      shop.write({ 'src/cart.js': code });
      await shop.saw(
        'npx tsc',
        code.includes('30') ? 0 : 2,
        code.includes('30') ? '' : 'src/cart.js(1,1): error TS2304: Cannot find name.',
      );
    }
    const [{ fix, attempts }] = (await shop.do('overview')).failures;
    assert.deepEqual(
      [fix, attempts],
      [
        'Fixed by editing src/cart.js (`exports.total = () => 30;`)',
        'Did not help: editing src/cart.js (`exports.total = () => 31;`)',
      ],
    );
  });

  it('sets no scope by a settings file that the request mentions, and infers unittest where nothing names pytest', async () => {
    const shop = repository({
      'config.toml': 'days = 1\n',
      'app.py': 'DAYS = 1\n',
      'tests/test_app.py': 'import unittest\n',
    });
    const { contract } = await shop.do('resume', { task: 'true in config.toml is accepted; reject booleans' });
    assert.deepEqual(contract.editScope, []);
    assert.match(contract.testCommand, /^python3? -m unittest discover -s tests$/);
  });
});
