import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './install.mjs';

/** Packs today's source for a development editor and returns the path. Prints only when packing fails. */
export function packageExtension() {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const vsix = join(ROOT, '.cache', 'ctx.vsix');
  const result = spawnSync(process.execPath, [join(ROOT, 'scripts', 'package.mjs'), vsix], { encoding: 'utf8' });
  if (result.status !== 0) throw new Error(`Packaging failed.\n${result.stdout}${result.stderr}`);
  return vsix;
}
