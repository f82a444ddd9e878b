import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { buildSync } from 'esbuild';
import { perform } from '../../src/operations/table';
import { Workspace } from '../../src/operations/workspace';
import { CTX, folder, repository, ROOT, seeded, until } from '../support/project';

const PERSON = { agent: 'person', door: 'editor' };

describe('many processes on one store', () => {
  it('keeps all 200 records of four writers, and the long-lived ones see them without a restart', async () => {
    const shop = repository();
    const windows = ['one', 'two'].map((name) => Workspace.open(shop.root, { databaseFolder: folder(name) }));
    let signals = 0;
    const stop = windows[0].watch(() => signals++);
    const fifty = async (write) => {
      for (let n = 0; n < 50; n++) await write(n);
    };
    await Promise.all([
      ...windows.map((window, w) =>
        fifty(async (n) => {
          await perform('memory.add', window, { text: `window ${w} note ${n}` }, PERSON);
          await perform('overview', window, {}, PERSON);
        }),
      ),
      ...[0, 1].map((c) =>
        fifty(async (n) =>
          assert.equal((await shop.start([CTX, 'memory', 'add', `command ${c} note ${n}`])).status, 0),
        ),
      ),
    ]);
    for (const window of windows) assert.equal((await perform('memory.list', window, {}, PERSON)).total, 200);
    assert.equal(shop.json(['memory', 'list']).total, 200);
    await until(() => signals > 0);
    stop();
    assert.ok(readdirSync(shop.path('.git/ctx/records')).length < 100, 'small files are packed');
    assert.deepEqual(readdirSync(shop.path('.ctx/local/records')), readdirSync(shop.path('.git/ctx/records')));
  });

  it('loses nothing acknowledged, and brings back nothing forgotten, over 100 kills', async function () {
    this.timeout(600_000);
    const dist = path.join(folder('worker'), 'dist');
    mkdirSync(dist);
    writeFileSync(path.join(dist, '..', 'package.json'), '{}');
    copyFileSync(path.join(ROOT, 'dist', 'sql-wasm.wasm'), path.join(dist, 'sql-wasm.wasm'));
    const worker = path.join(dist, 'worker.js');
    buildSync({
      entryPoints: [path.join(__dirname, 'worker.ts')],
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      outfile: worker,
      logLevel: 'error',
    });

    const shop = repository();
    const random = seeded(7);
    const kills = Number(process.env.KILLS ?? 100);
    const lanes = 4;
    const said = [];
    await Promise.all(
      Array.from({ length: lanes }, async (_, lane) => {
        for (let round = 0; round < kills / lanes; round++) {
          const running = shop.start(['--no-wasm-tier-up', '--no-wasm-dynamic-tiering', worker, `${lane}x${round}`]);
          const delay = random() * 250;
          running.child.stdout.once('data', () => setTimeout(() => running.child.kill('SIGKILL'), delay));
          const { stdout, stderr } = await running;
          assert.equal(stderr, '');
          said.push(...stdout.split('\n').slice(0, -1));
        }
      }),
    );

    const of = (verb) => said.filter((line) => line.startsWith(verb)).map((line) => line.split(' ')[1]);
    const { items } = await shop.do('memory.list', { limit: 100_000 });
    const ids = new Set(items.map(({ id }) => id));
    assert.ok(of('kept').length > kills && of('forgot').length > 0);
    assert.deepEqual(
      of('kept').filter((id) => !ids.has(id)),
      [],
    );
    assert.deepEqual(
      items.filter(({ text }) => of('forgot').includes(text)),
      [],
    );
    await shop.do('memory.forget', { id: of('kept')[0] });
    assert.deepEqual(
      of('forgot').flatMap((text) => shop.filesHolding(text)),
      [],
    );
    assert.deepEqual(
      (await shop.do('doctor')).checks.filter(({ status }) => status !== 'ok'),
      [],
    );
  });
});
