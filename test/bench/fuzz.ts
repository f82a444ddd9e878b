/** Looks for crashes, and for input whose cost grows faster than its size. Each find belongs in test/fuzz/finds.test.ts. */
import { runInNewContext } from 'node:vm';
import { mutate, pump } from '../fuzz/mutate';
import { TARGETS } from '../fuzz/targets';
import { seeded } from '../support/project';
import { report } from './measure';

const SIZES = [15_000, 120_000];
/** Eight times the input may cost this many times as much, once it costs enough to measure. */
const GROWTH = { most: 24, measurableMs: 150, givenUpMs: 5_000 };

export async function fuzz([rounds, seed = '2', only] = ['20000']) {
  for (const [name, { seeds, run }] of Object.entries(TARGETS).filter(([name]) => !only || name === only)) {
    const random = seeded(Number(seed));
    const [crashes, slow] = [new Map(), []];
    const timeOf = (input, n) => {
      const start = performance.now();
      try {
        runInNewContext('work()', { work: () => run(input, n) }, { timeout: GROWTH.givenUpMs });
      } catch (error) {
        if (error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return Infinity;
        crashes.set(error.stack.split('\n').slice(0, 3).join(' '), input);
      }
      return performance.now() - start;
    };
    for (let n = 0; n < Number(rounds); n++) {
      const input = mutate(seeds[n % seeds.length], random);
      try {
        run(input, n);
      } catch {
        timeOf(input, n);
      }
    }
    for (let n = 0; n < Number(rounds) / 40 && slow.length < 3; n++) {
      const pumped = pump(seeds[n % seeds.length], random);
      const isSlow = () => {
        const [small, large] = SIZES.map((size) => timeOf(pumped(size), n));
        return large > GROWTH.measurableMs && large >= GROWTH.most * small;
      };
      if (isSlow() && isSlow()) slow.push(pumped.shape);
    }
    report(`${name}: crashes, slow patterns`, `${crashes.size}, ${slow.length}`, '0, 0');
    for (const [error, input] of crashes) console.log(`    ${error}\n      ${JSON.stringify(input.slice(0, 300))}`);
    for (const shape of slow) console.log(`    after ${JSON.stringify(shape[0])}, many of ${JSON.stringify(shape[1])}`);
    if (crashes.size + slow.length > 0) process.exitCode = 1;
  }
}
