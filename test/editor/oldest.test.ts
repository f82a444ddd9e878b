import assert from 'node:assert/strict';
import { useEditor } from './harness/editor';
import { Project } from './harness/project';
import { shows } from './harness/window';

describe('the oldest supported VS Code, with all its built-in extensions', () => {
  const editor = useEditor({ age: 'oldest', builtIn: undefined });

  it('activates, answers a tool call and captures a failure', async () => {
    const shop = new Project(editor(), 'shop').committed();
    const window = await editor().open(shop.root);
    assert.match(await window.host((api) => api.version), /^1\.99\./);
    await window.tool('ctx_checkpoint', { task: 'Support old editors', next: 'try the sidebar' });
    assert.match(await window.tool('ctx_resume'), /Support old editors[^]*try the sidebar/);

    await window.openSidebar();
    await window.edit(shop.path('src/parser.js'), "'OPEN', ", '');
    await window.terminal(shop.root, 'npm test');
    await shows(window.view('Failures'), /unknown status open/);
  });
});
