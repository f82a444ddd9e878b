/** Runs the benchmarks named on the command line, or all that need no outside data. */
import { ensureBuilt, node } from './install.mjs';

ensureBuilt();
process.exitCode = node(['--require', './test/support/typescript.cjs', 'test/bench/main.ts', ...process.argv.slice(2)]);
