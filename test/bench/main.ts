import { cpus } from 'node:os';
import { failures } from './failures';
import { hooks } from './hooks';
import { speed } from './speed';

/** Each takes the words that follow its name. */
const BENCHMARKS = { hooks, failures, speed };

async function main([name, ...args]) {
  if (name && !Object.hasOwn(BENCHMARKS, name)) {
    throw new Error(`There is no benchmark "${name}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  }
  console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0]?.model}`);
  for (const one of name ? [name] : Object.keys(BENCHMARKS)) {
    console.log(`\n${one}`);
    await BENCHMARKS[one](args.length > 0 ? args : undefined);
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
