#!/usr/bin/env node
/** The `ctx` command. It loads the one front door that is needed. */
import { setFlagsFromString } from 'node:v8';

// A short process ends before optimised WebAssembly could repay its compiling, and would wait for it at exit.
setFlagsFromString('--no-wasm-tier-up');
setFlagsFromString('--no-wasm-dynamic-tiering');

void import('./cli/main').then(({ main }) => main(process.argv.slice(2)));
