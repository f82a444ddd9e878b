import { setFlagsFromString } from 'node:v8';

/** A short process ends before optimised WebAssembly could repay its compiling, and would wait for it at exit. */
export function expectShortProcess(): void {
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--no-wasm-dynamic-tiering');
}
