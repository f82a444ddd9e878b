// Takes the README's picture from a real editor, by playing a short story in it.
import { join } from 'node:path';
import { createRequire } from 'node:module';
import '../test/support/typescript.cjs';
import { packageExtension } from './editor-package.mjs';
import { provideEditor } from './editor.mjs';
import { ROOT } from './install.mjs';

const load = (name) => createRequire(import.meta.url)(`../test/editor/harness/${name}.ts`);
const { Editor } = load('editor');
const { Project } = load('project');
const { shows } = load('window');

async function widenSidebar({ page }, pixels) {
  const { x, y, width } = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(x + width, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + width + pixels, y + 200);
  await page.mouse.up();
}

async function play(editor) {
  const shop = new Project(editor, 'shop').committed();
  shop.git('switch', '-q', '-c', 'blocked-status');
  const window = await editor.open(shop.root);
  await window.openSidebar();
  await widenSidebar(window, 110);
  await window.tool('ctx_checkpoint', {
    task: 'Support the BLOCKED status',
    hypothesis: 'the list of statuses is incomplete',
    discarded: ['letter case, it is folded first'],
  });
  await window.edit(shop.path('test/parser.test.js'), "('open'), 'OPEN'", "('blocked'), 'BLOCKED'");
  await window.terminal(shop.root, 'npm test');
  await shows(window.view('Failures'), /unknown status/);
  await window.edit(shop.path('src/parser.js'), "'DONE'", "'DONE', 'BLOCKED'");
  await window.terminal(shop.root, 'npm test');
  await shows(window.view('Failures'), /resolved/);
  await window.host((api) => api.commands.executeCommand('workbench.action.closePanel'));
  await window.tool('ctx_finalize', {
    status: 'success',
    summary: 'Added BLOCKED to the parser',
    next: 'cover an empty status',
    decisions: ['Unknown statuses throw, with no default'],
  });
  await shows(await window.chat('@ctx /resume '), /Show Work State/);
  await shows(window.page.locator('.interactive-session'), /Finalize from/);
  await window.host((api) => api.commands.executeCommand('notifications.clearAll'));
  await window.page.mouse.move(650, 600);
  return window.page;
}

const editors = { current: await provideEditor('current') };
process.env.CTX_TEST_SETUP = JSON.stringify({ vsix: packageExtension(), editors });
const editor = new Editor();
try {
  await editor.start({ settings: { 'editor.minimap.enabled': false, 'editor.wordWrap': 'on' } });
  const path = join(ROOT, 'media', 'screenshots', 'sidebar.png');
  await (await play(editor)).screenshot({ path, animations: 'disabled' });
  console.log(`Wrote ${path}`);
} finally {
  await editor.stop();
}
