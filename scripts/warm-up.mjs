// Plays a short session with the built command, and keeps the bytecode of the functions that it ran. Loading those alone
// takes half the time that loading all of them does. src/compiled.ts reads the result.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** By the V8 flags that they are loaded under. */
const CACHED = {
  cache: ['cli', 'hook', 'lib-simple-git'],
  brief: ['cli', 'advice', 'lib-simple-git', 'lib-sql-js'],
};

export function warmUp(dist) {
  for (const [suffix, names] of Object.entries(CACHED)) {
    for (const name of names) writeFileSync(join(dist, `${name}.js.${suffix}`), '');
  }
  const cwd = mkdtempSync(join(tmpdir(), 'ctx-warm-up-'));
  const inherited = Object.entries(process.env).filter(([name]) => /^(path|systemroot)$/i.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: join(cwd, '.git'), USERPROFILE: join(cwd, '.git') };
  const preload = join(import.meta.dirname, 'keep-bytecode.cjs');
  const ctx = (args, input) => {
    const { status, stderr } = spawnSync(process.execPath, ['--require', preload, resolve(dist, 'ctx.js'), ...args], {
      cwd,
      env,
      input,
    });
    if (status !== 0) console.warn(`Warming up: ctx ${args[0]} failed, so it will start more slowly. ${stderr}`);
  };
  const hook = (event, payload) => ctx(['hook', 'claude', event], JSON.stringify({ session_id: 's', cwd, ...payload }));
  const test = { tool_name: 'Bash', tool_input: { command: 'npm test' } };
  try {
    spawnSync('git', ['init', '-q'], { cwd, env });
    writeFileSync(join(cwd, 'cart.txt'), 'total\n');
    ctx(['memory', 'add', 'the total is in cents']);
    hook('PostToolUseFailure', { ...test, error: 'Exit code 1\ncart.txt:1:1: error: wrong total' });
    hook('PostToolUse', { tool_name: 'Edit', tool_input: { file_path: 'cart.txt' } });
    hook('PostToolUse', { ...test, tool_response: { stdout: 'Tests: 1 passed' } });
    ctx(['finalize', '--status', 'success', '--summary', 'fixed the total', '--next', 'round the total']);
    hook('SessionStart', { session_id: 'next' });
    ctx(['resume', '--task', 'round the total']);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
