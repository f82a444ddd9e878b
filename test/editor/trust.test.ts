import assert from 'node:assert/strict';
import { useEditor } from './harness/editor';
import { Project } from './harness/project';
import { eventually, shows } from './harness/window';

describe('a workspace that is not trusted', () => {
  const editor = useEditor({ restricted: true });
  let shop, window;

  before(async () => {
    shop = new Project(editor(), 'shop').committed();
    shop.ctx('checkpoint', '--task', 'An earlier task');
    window = await editor().open(shop.root);
    await window.openSidebar();
  });

  it('loads nothing, captures nothing, and says why', async () => {
    const before = shop.journal();
    await shows(window.view('Work State'), /not trusted/);
    await window.edit(shop.path('src/parser.js'), 'DONE', 'CLOSED');
    await assert.rejects(window.tool('ctx_resume'), /not trusted/);
    await window.command('ctx.diagnose');
    await eventually(async () => assert.match((await window.activeDocument()).text, /✗ Trust: .*\n +→ Run/));
    assert.equal(shop.journal(), before);
  });

  it('starts once the user trusts it', async () => {
    await window.view('Work State').getByRole('button', { name: 'Manage Workspace Trust' }).click();
    await window.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await shows(window.statusItem, /An earlier task/);
  });
});
