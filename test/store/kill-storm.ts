/** Kills writers at random moments while they append, pack, expire and forget, and then looks at what is left. */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { buildSync } from 'esbuild';
import { folder, repository, ROOT, seeded } from '../support/project';

const WRITERS = 8;
const LONGEST_LIFE_MS = 600;

export async function killStorm(kills, seed = 7) {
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
  shop.write({ '.git/ctx/policy.yaml': 'retention: { decision: 30 }\n' });
  const random = seeded(seed);
  const [said, faults] = [[], []];
  const write = async (lane) => {
    for (let round = 0; round < kills / WRITERS; round++) {
      const running = shop.start(['--no-wasm-tier-up', '--no-wasm-dynamic-tiering', worker, `${lane}x${round}`]);
      const delay = random() * LONGEST_LIFE_MS;
      running.child.stdout.once('data', () => setTimeout(() => running.child.kill('SIGKILL'), delay));
      const { stdout, stderr } = await running;
      if (stderr) faults.push(stderr);
      said.push(...stdout.split('\n').slice(0, -1));
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, (_, lane) => write(lane)));

  const of = (verb) => said.filter((line) => line.startsWith(verb)).map((line) => line.split(' ')[1]);
  const [kept, forgotten] = [of('kept'), new Set(of('forgot'))];
  const { items } = await shop.do('memory.list', { limit: 200_000 });
  const ids = new Set(items.map(({ id }) => id));
  await shop.do('memory.forget', { id: kept[0] });
  const stored = shop
    .storedFiles()
    .flatMap((file) => readFileSync(file, 'latin1').match(/doomed-\w+-\d+\.|long-expired/g) ?? []);
  const { checks } = await shop.do('doctor');
  return {
    kept: kept.length,
    forgotten: forgotten.size,
    lost: kept.filter((id) => !ids.has(id)),
    returned: items.filter(({ text }) => forgotten.has(text)),
    lingering: stored.filter((text) => forgotten.has(text) || text === 'long-expired'),
    faults: [...faults, ...checks.filter(({ status }) => status !== 'ok')],
  };
}
