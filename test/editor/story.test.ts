import assert from 'node:assert/strict';
import { join } from 'node:path';
import { useEditor } from './harness/editor';
import { Project } from './harness/project';
import { eventually, shows } from './harness/window';

describe('the story of an agent that never called ctx', function () {
  this.bail(true);
  const editor = useEditor();
  let shop, window;

  before(async () => {
    shop = new Project(editor(), 'shop').committed();
    window = await editor().open(shop.root);
    const send = (event, fields = {}) =>
      shop.feed(JSON.stringify({ session_id: 'one', cwd: shop.root, ...fields }), 'hook', 'claude', event);
    send('UserPromptSubmit', { prompt: 'Support a reason for blocked orders. Never rename a status.' });
    shop.write('src/reasons.js', "exports.reasons = ['waiting'];\n");
    send('PostToolUse', { tool_name: 'Write', tool_input: { file_path: shop.path('src/reasons.js') } });
    send('Stop', {
      last_assistant_message:
        'I added the reasons as a list of their own, because the parser folds letter case.\n\nStill to do:\n- Show the reason in the report',
    });
    send('SessionEnd');
    await window.openSidebar();
    await window.onlyViews('Work State', 'Handoffs');
  });

  it('is in the Work State and on the handoff page', async () => {
    await shows(window.view('Work State'), /Support a reason for blocked orders/, /Show the reason in the report/);
    await window.row('Handoffs', 'Support a reason').click();
    await shows(window.webview, /because the parser folds letter case/, /Show the reason in the report/);
    await window.page.screenshot({ path: join(__dirname, '..', '..', '.cache', 'story.png') });
  });

  it('has its rule accepted from the sidebar', async () => {
    await window.rowAction('Handoffs', 'Never rename a status', 'Accept the Rule');
    await eventually(() => assert.match(shop.ctx('resume', '--preview'), /^Constraint .*Never rename a status/m));
  });
});
