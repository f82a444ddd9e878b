import assert from 'node:assert/strict';
import { repository } from '../support/project';
import { home, stateOf } from './machine';

const COPILOT = { agent: 'copilot', door: 'tool' };

function setUp(files = {}) {
  const [shop, user] = [repository(), home(files, { keepPath: true })];
  shop.env = user.env;
  const row = (name) => {
    const check = shop.json(['doctor']).checks.find((one) => one.name === name);
    return check ? `${check.status}: ${check.detail} ${check.remedy}` : 'none';
  };
  return { shop, user, row };
}

describe('doctor, about agents', () => {
  it('follows a host from installed to firing, and changes nothing', () => {
    const { shop, user, row } = setUp({ '.codex/config.toml': '' });
    const before = stateOf(user);
    assert.match(row('Codex'), /^warning: .*not connected.*ctx init --agent codex/);
    assert.deepEqual(stateOf(user), before);
    shop.json(['init', '--yes', '--agent', 'codex']);
    assert.match(row('Codex'), /^ok: Connected.*not fired yet.*\/hooks/);
    shop.ctx(['hook', 'codex', 'Stop'], { input: JSON.stringify({ session_id: 'a', cwd: shop.root }) });
    assert.match(row('Codex'), /^ok: .*last fired/);
    user.write({ '.codex/config.toml': '[' });
    assert.match(row('Codex'), /^warning: .*config\.toml cannot be read: line 1/);
    user.remove('.ctx/app');
    assert.match(row('Launcher'), /^warning: .*missing/);
  });

  it("says when Copilot's commands go unseen", async () => {
    const { shop, row } = setUp();
    await shop.do('resume', { task: 'Fix the total' }, COPILOT);
    await shop.do('finalize', { status: 'success', summary: 'Fixed the total' }, COPILOT);
    assert.match(row("Copilot's commands"), /^warning: .*none of its commands was seen.*ctx init --agent copilot/);
    await shop.do('resume', { task: 'Add tax' }, COPILOT);
    await shop.saw('npm test', 0);
    await shop.do('finalize', { status: 'success', summary: 'Added tax' }, COPILOT);
    assert.equal(row("Copilot's commands"), 'none');
  });
});
