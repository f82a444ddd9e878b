import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useEditor } from './harness/editor';
import { Project } from './harness/project';
import { eventually, shows } from './harness/window';

describe('the Library view', () => {
  const editor = useEditor();

  it('makes the library, previews a sync, and shows what was edited in a host as a diff', async () => {
    const shop = new Project(editor(), 'shop').committed();
    const inHome = (name) => join(editor().env.HOME, name);
    const window = await editor().open(shop.root);
    await window.openSidebar();
    await window.onlyViews('Library');
    await window.view('Library').getByRole('button', { name: 'Create the Library' }).click();
    await shows(window.view('Library'), /ctx-notes|Going to no agent/);
    mkdirSync(inHome('.claude'));
    writeFileSync(inHome('.ctx/library/library.toml'), 'agents = ["claude", "codex"]\n');
    writeFileSync(inHome('.ctx/library/subagents/reviewer.md'), '---\ndescription: Reviews.\n---\nBe brief.\n');
    await window.command('ctx.library.sync');
    await shows(window.dialog, /subagent reviewer/);
    await window.dialog.getByRole('button', { name: 'Sync' }).click();
    await shows(window.view('Library'), /reviewer\s*subagent · current/);

    const copy = inHome('.claude/agents/reviewer.md');
    writeFileSync(copy, readFileSync(copy, 'utf8').replace('Be brief', 'Be thorough'));
    await window.command('ctx.refresh');
    await shows(window.view('Library'), /reviewer\s*subagent · edited/);
    await window.row('Library', 'reviewer').locator('.monaco-tl-twistie').click();
    await window.row('Library', 'claude').click();
    await shows(window.page.locator('.editor-instance'), /-Be\sthorough[^]*\+Be\sbrief/);
    await editor().photograph(join(__dirname, '..', '..', '.cache', 'web', 'library-view'));
    await window.rowAction('Library', 'claude', 'Overwrite');
    await window.dialog.getByRole('button', { name: 'Overwrite' }).click();
    await eventually(async () => assert.match(readFileSync(copy, 'utf8'), /Be brief/));
  });
});
