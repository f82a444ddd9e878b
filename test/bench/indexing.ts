/** Each measurement is a process of its own, so that the parser starts cold and the peak of memory is its own. */
import * as fs from 'node:fs';
import * as path from 'node:path';
import { isParsed } from '../../src/map/symbols';
import { CTX, ENV, ROOT } from '../support/project';
import { git, scratchClone } from './localisation-runner';
import { bareNode, ratio, report, runNode, sideBySide } from './measure';

const LARGE = 15_000;

function step(name, root) {
  const script = path.join(__dirname, 'indexing-step.ts');
  const loader = path.join(ROOT, 'test', 'support', 'typescript.cjs');
  return JSON.parse(runNode(['--require', loader, script, name, root]).stdout);
}

export async function indexing([clone, large = LARGE] = []) {
  if (!clone) throw new Error('Usage: npm run bench -- indexing CLONE [FILES]');
  const { root } = scratchClone(clone).checkout;
  git(root, 'checkout', '-qf', 'HEAD');
  const files = git(root, 'ls-files', '-z').split('\0').filter(Boolean);
  const both = (one, base) => `${ratio(one.ms, base.ms)}, CPU ${(one.cpuMs / base.cpuMs).toFixed(2)}x`;

  const bare = step('parse', root);
  const first = step('index', root);
  report(`Bare parse of ${bare.files} source files among ${files.length}`, `${bare.ms.toFixed(0)} ms`);
  report('First index with history, to the bare parse', both(first, bare), '3x');
  fs.appendFileSync(path.join(root, files.find(isParsed)), '\n');
  const refresh = step('index', root);
  const share = (100 * refresh.ms) / first.ms;
  report(
    `Refresh that reads ${refresh.files} file, to the first index`,
    `${share.toFixed(1)}% (${refresh.ms.toFixed(0)} ms)`,
    '5%',
  );
  report('Peak memory', `${first.megabytes} MB`);

  const resume = (env) => () =>
    runNode([CTX, 'resume', '--preview', '--task', 'printing a nested sum drops its parentheses'], { cwd: root, env });
  const times = await sideBySide({ bare: bareNode, on: resume(ENV), off: resume({ ...ENV, CTX_MAP: 'off' }) }, 9);
  report('ctx resume with the map, to a bare Node start', ratio(times.on, times.bare));
  report('ctx resume with the map off', ratio(times.off, times.bare));

  if (Number(large) <= files.length) return;
  // Each copy differs from the others, or the index would read it once.
  for (let n = files.length; n < Number(large); n++) {
    const copy = Math.floor(n / files.length);
    const file = files[n % files.length];
    const target = path.join(root, `copy${copy}`, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    const content = fs.statSync(path.join(root, file)).isFile()
      ? fs.readFileSync(path.join(root, file))
      : Buffer.alloc(0);
    fs.writeFileSync(target, Buffer.concat([content, Buffer.from('\n'.repeat(copy + 1))]));
  }
  git(root, '-c', 'core.compression=0', 'add', '-Af');
  git(root, 'commit', '-qm', 'Copies');
  fs.rmSync(path.join(root, '.git', 'ctx'), { recursive: true });
  const all = step('index', root);
  const perFile = ({ ms, cpuMs, files: read }) => ({ ms: ms / read, cpuMs: cpuMs / read });
  report(`First index of ${large} files`, `${(all.ms / 1000).toFixed(0)} s`);
  report('Time for each file, to that of the first size', both(perFile(all), perFile(first)), '1x');
  report('Peak memory', `${all.megabytes} MB`, '600 MB');
  fs.appendFileSync(path.join(root, files.find(isParsed)), '\n'.repeat(99));
  const again = step('index', root);
  report('Refresh after one edit', `${again.ms.toFixed(0)} ms, ${again.megabytes} MB`);
}
