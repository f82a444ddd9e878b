import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { CART, folder, Project } from '../support/project';
import { sharedText } from '../team/team';
import { userWith } from './library';

const found = (where, query) =>
  where.json(['memory', 'search', query]).items.map(({ mark, text }) => `${mark}: ${text}`);

describe('durable notes', () => {
  it("are recalled with their scope, and one project's never reach another", () => {
    const { user, library, project } = userWith({ 'notes/habits/money.md': '# Money needs tests\n' });
    const [shop, namesake] = [project(), project()];
    shop.json(['library', 'project']);
    library({
      'projects/shop/notes/cents.md':
        '---\nKind: Constraint\nfiles: src/cart.js\ntags: [Billing]\n---\n# Money is cents\n\nSee [[money|my habit]].\n',
    });
    shop.write({ '.ctx/shared/notes/vat.md': '---\npinned: true\n---\nMoney includes VAT.\n' });
    const capsule = shop.ctx(['resume', '--task', 'round money']).stdout;
    for (const line of [
      /Constraint .*Money is cents: See my habit\. \(.*project note\)/,
      /Money needs tests \(personal note\)/,
      /VAT\. \(team note\)/,
    ])
      assert.match(capsule, line);
    assert.doesNotMatch(shop.ctx(['resume', '--task', 'speed up login']).stdout, /Money/);
    assert.doesNotMatch(namesake.ctx(['resume']).stdout, /Money/);
    assert.deepEqual(found(namesake, 'money'), ['personal note: Money needs tests']);

    const clone = Object.assign(new Project(folder('copy')), { env: user.env });
    clone.git('clone', '-q', shop.root, '.');
    assert.equal(found(clone, 'cents').length, 1);
    const edit = {
      session_id: 's',
      cwd: shop.root,
      tool_name: 'Read',
      tool_input: { file_path: shop.path('src/cart.js') },
    };
    assert.match(shop.ctx(['hook', 'claude', 'PostToolUse'], { input: JSON.stringify(edit) }).stdout, /Money is cents/);
  });

  it('follow their files, however those are saved', () => {
    const { user, library, project } = userWith();
    const shop = project();
    shop.json(['memory', 'add', 'unrelated']);
    const note = '---\ntags: café\n---\n# Café hours\n\nShut at five.\n';
    for (const saved of [note, `\ufeff${note.replaceAll('\n', '\r\n')}`, Buffer.from(`\ufeff\n${note}`, 'utf16le')]) {
      library({ 'notes/Hours.MD': saved });
      assert.deepEqual(found(shop, 'cafe'), ['personal note: Café hours:\nShut at five.']);
    }
    library({ 'notes/.Hours.swp': 'Café shuts at six.' });
    fs.renameSync(user.path('.ctx/library/notes/.Hours.swp'), user.path('.ctx/library/notes/Hours.MD'));
    const [{ id, text }] = shop.json(['memory', 'search', 'cafe']).items;
    assert.equal(text, 'Café shuts at six.');
    assert.match(shop.ctx(['memory', 'forget', id]).stderr, /is the note .*Hours\.MD\. Delete that file/);
    user.remove('.ctx/library/notes/Hours.MD');
    assert.deepEqual(found(shop, 'cafe'), []);
    assert.deepEqual(shop.filesHolding('shuts at six'), []);
  });

  it('are made from a decision or a fix', () => {
    const { user, project } = userWith();
    const shop = project();
    shop.json(['share', 'on']);
    const { id } = shop.json([
      'memory',
      'add',
      'Totals are whole cents',
      '--kind',
      'decision',
      '--reason',
      'floats drifted',
    ]);
    const { file } = shop.json(['memory', 'promote', id]);
    assert.equal(file, user.path('.ctx/library/projects/shop/notes/totals-are-whole-cents.md'));
    assert.deepEqual(found(shop, 'cents'), ['project note: Totals are whole cents\n\nWhy: floats drifted']);
    shop.json(['sync']);
    assert.doesNotMatch(sharedText(shop), /superseded/);

    const test = ['run', '--', process.execPath, '--test', 'test/cart.test.js'];
    shop.ctx(test);
    const [failure] = shop.json(['memory', 'list', '--kind', 'failure']).items;
    assert.match(shop.ctx(['memory', 'promote', failure.id]).stderr, /no fix yet/);
    shop.write({ 'src/cart.js': CART.fixed });
    shop.ctx(test);
    shop.json(['memory', 'promote', failure.id, '--scope', 'team', '--title', '../Count quantities']);
    assert.match(shop.read('.ctx/shared/notes/count-quantities.md'), /Fixed by editing src\/cart\.js/);
  });

  it('are checked for age, dangling links and broken front matter', () => {
    const { project } = userWith({
      'notes/old.md': '---\nupdated: 2020-01-01\n---\n# Old Habit\n\n[[torn]] and `[[ -f x ]]`\nsee [[nowhere|this]]\n',
      'notes/torn.md': '---\ntitle: fine\ntags: [a\n---\nStill readable, see [[old habit]].\n',
    });
    const shop = project();
    const { stale, dangling, broken } = shop.json(['memory', 'maintain']);
    assert.match(stale[0].reason, /last touched \d+ months ago/);
    assert.deepEqual(
      dangling.map(({ line, reason }) => [line, reason]),
      [[7, '[[nowhere]] leads to no note']],
    );
    assert.match(`${broken[0].file} ${broken[0].line}`, /torn\.md [34]/);
    assert.equal(found(shop, 'readable').length, 1);
  });
});
