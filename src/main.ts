#!/usr/bin/env node
/** The `ctx` command. It loads the one front door that is needed. */
import { useCompiledBundles } from './compiled';
import { startEngineEarly } from './store/engine';

/** Commands that agents wait for, and that query the database. */
const BRIEF = /^(resume|finalize|checkpoint|handoff|map|memory (?!add))/;

async function start(args: string[]): Promise<void> {
  useCompiledBundles();
  const door = args.includes('--help') || args.includes('-h') ? undefined : args[0];
  if (door === 'hook') return (await import('./hooks/main')).main(args.slice(1));
  if (door === 'mcp') return (await import('./mcp/main')).main(args.slice(1));
  if (door === 'web') return (await import('./web/main')).main(args.slice(1));
  if (door && BRIEF.test(args.join(' '))) await startEngineEarly();
  return (await import('./cli/main')).main(args);
}

void start(process.argv.slice(2));
