/** Compiles SQLite's WebAssembly, which is the longest single step of a short process. */
import { readFileSync } from 'node:fs';
import { packagePath } from '../repo/assets';

/**
 * A short process ends before optimised code could repay its compiling, and would wait for it at exit. So all of the
 * plain code is made at once, on one other core: more threads would starve this one.
 */
const BRIEF_FLAGS =
  '--no-wasm-tier-up --no-wasm-dynamic-tiering --no-wasm-lazy-compilation --wasm-num-compilation-tasks=1';

/** The entry file starts it and another bundle uses it, so it is kept where both find it. */
const shared = globalThis as { ctxEngine?: Promise<WebAssembly.Module>; ctxIsBrief?: boolean };

export function compileEngine(isBrief: boolean): Promise<WebAssembly.Module> {
  if (isBrief && !shared.ctxEngine) {
    // Changing a flag voids the cached bytecode of Node's own modules, so those that will be needed go first.
    for (const name of ['child_process', 'crypto', 'os', 'tty', 'zlib']) process.getBuiltinModule(name);
    process.getBuiltinModule('node:v8').setFlagsFromString(BRIEF_FLAGS);
    shared.ctxIsBrief = true;
  }
  return (shared.ctxEngine ??= WebAssembly.compile(readFileSync(packagePath('dist', 'sql-wasm.wasm'))));
}

/** Lets it compile while the code that will use it loads. A fault is met again, and reported, there. */
export async function startEngineEarly(): Promise<void> {
  compileEngine(true).catch(() => undefined);
  // Compiling gets under way only at a turn of the event loop.
  await new Promise((resolve) => setTimeout(resolve, 3));
}

export function hasBriefFlags(): boolean {
  return shared.ctxIsBrief ?? false;
}
