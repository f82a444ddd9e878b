import assert from 'node:assert/strict';
import { CART, folder, Project, repository } from '../support/project';

const jsonLines = (...rows) => rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\r\n');
const at = (minute) => `2026-03-01T10:0${minute}:00Z`;

describe('moving in and out', () => {
  it('imports its own export whole, once, and lists what it cannot read', async () => {
    const [shop, other] = [repository(), repository()];
    await shop.do('memory.pin', { id: (await shop.do('memory.add', { text: 'cents only', kind: 'constraint' })).id });
    await shop.test();
    shop.write({ 'src/cart.js': CART.fixed });
    await shop.test();
    await shop.do('finalize', { status: 'success', summary: 'fixed', next: 'more' });
    const exported = shop.ctx(['export']).stdout;
    assert.doesNotMatch(exported, /TAP version/);
    other.write({ '.git/in.jsonl': `\ufeff${exported.replaceAll('\n', '\r\n')}{"cut\r\n` });

    const first = other.json(['import', '.git/in.jsonl']);
    assert.deepEqual(
      [first.imported, first.skipped.map(({ reason }) => reason)],
      [exported.trim().split('\n').length, ['it is not JSON']],
    );
    assert.equal(other.json(['import', '.git/in.jsonl']).imported, 0);
    assert.equal(other.ctx(['export']).stdout, exported);
    assert.match(other.ctx(['export', '--format', 'markdown']).stdout, /^## cents only$/m);
    assert.match(other.ctx(['import', 'README.md']).stdout + other.ctx(['import', 'src']).stderr, /holds no store/);
  });

  it('imports an AICTX folder as claims', async () => {
    const old = new Project(folder('old'));
    const decision = (text, minute, more = {}) => ({
      decision: text,
      subsystem: 'mail',
      related_paths: ['src/mail.js'],
      timestamp: at(minute),
      ...more,
    });
    const failure = (occurrences, status) => ({
      failure_id: 'failure::a',
      error_text: 'python:test: FAILED tests/test_a.py::test_send - assert 1 == 2',
      failed_command: 'pytest',
      occurrences,
      status,
      timestamp: at(occurrences),
    });
    old.write({
      '.aictx/tasks/threads/digest.json': JSON.stringify({
        task_id: 'digest',
        goal: 'Send a weekly digest',
        status: 'blocked',
        next_action: 'ask for a sender address',
        active_files: ['src/cart.js'],
        git_context: { branch: 'main' },
        created_at: at(0),
        updated_at: at(1),
      }),
      '.aictx/tasks/threads/broken.json': '{',
      '.aictx/continuity/handoffs.jsonl': jsonLines(
        {
          execution_id: 'e1',
          summary: 'templates done',
          status: 'resolved',
          reason: 'send a weekly digest',
          timestamp: at(2),
        },
        'oops',
      ),
      '.aictx/continuity/handoff.json': JSON.stringify({
        source_execution_id: 'e2',
        summary: 'the relay refuses us',
        next_steps: ['open a ticket'],
        updated_at: at(3),
      }),
      '.aictx/continuity/decisions.jsonl': jsonLines(
        decision('Retry mail 2 times', 1),
        decision('Retry mail 4 times', 2),
        decision('Plain text only', 3, { constraints: ['No tracking pixels'] }),
      ),
      '.aictx/failure_memory/failure_patterns.jsonl': jsonLines(failure(1, 'resolved'), failure(2, 'open')),
      '.aictx/strategy_memory/strategies.jsonl': jsonLines(
        { task_id: 'e0', task_text: 'failed try', success: false, timestamp: at(0) },
        {
          task_id: 'e1',
          task_text: 'fix the cart',
          success: true,
          entry_points: ['src/cart.js', 'python -m pytest -q'],
          commands_executed: ['pytest'],
          timestamp: at(2),
        },
      ),
    });
    const shop = repository();
    const { skipped } = await shop.do('import', { path: old.root });
    assert.deepEqual(
      skipped.map(({ line }) => line),
      [undefined, 2],
    );
    assert.equal((await shop.do('import', { path: old.path('.aictx') })).imported, 0);

    const listed = async (kind) => (await shop.do('memory.list', { kind })).items;
    assert.deepEqual(
      (await listed('decision')).map(({ text }) => text),
      ['Plain text only', 'Retry mail 4 times'],
    );
    assert.deepEqual(
      (await listed('failure')).map(({ state, count }) => [state, count]),
      [['active', 2]],
    );
    assert.deepEqual(
      (await listed('strategy')).map(({ files }) => files),
      [['src/cart.js', 'src']],
    );
    assert.equal((await listed('constraint')).length, 1);
    const capsule = await shop.capsule();
    assert.match(capsule, /^Continuing "Send a weekly digest".*blocked[^]*the relay refuses us/);
    assert.doesNotMatch(capsule, /\(verified|Test: pytest/);
  });
});
