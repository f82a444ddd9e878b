#!/usr/bin/env node
/** The `ctx` command. It loads the one front door that is needed. */
import { useCompiledBundles } from './compiled';

useCompiledBundles();
const args = process.argv.slice(2);
const door = args.includes('--help') || args.includes('-h') ? undefined : args[0];

if (door === 'hook') void import('./hooks/main').then(({ main }) => main(args.slice(1)));
else if (door === 'mcp') void import('./mcp/main').then(({ main }) => main(args.slice(1)));
else if (door === 'web') void import('./web/main').then(({ main }) => main(args.slice(1)));
else void import('./cli/main').then(({ main }) => main(args));
