import { spawnSync } from 'node:child_process';
import { ENV } from '../support/project';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs Node to its end in a clean environment. */
export function runNode(args, options = {}) {
  const result = spawnSync(process.execPath, args, { env: ENV, encoding: 'utf8', maxBuffer: 1e9, ...options });
  if (result.status !== 0) throw new Error(`node ${args.join(' ')} exited ${result.status}: ${result.stderr}`);
  return result;
}

export const bareNode = () => runNode(['-e', '0']);

/** The median milliseconds of each case. Cases take turns, so that a busy moment weighs on all alike. */
export async function sideBySide(cases, rounds = 15) {
  const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = -1; round < rounds; round++) {
    for (const [name, run] of Object.entries(cases)) {
      const start = performance.now();
      await run(round);
      if (round >= 0) times[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

export function report(label, value, target?) {
  console.log(`  ${label.padEnd(62)} ${String(value).padStart(18)}${target ? `   target: ${target}` : ''}`);
}

export const ratio = (time, base) => `${(time / base).toFixed(2)}x (${time.toFixed(0)} ms)`;
export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;

export function peakMegabytes(args, options) {
  const preload = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  return Math.round(
    Number(
      runNode(['--import', preload, ...args], options)
        .stderr.trim()
        .split('\n')
        .at(-1),
    ) / 1024,
  );
}
