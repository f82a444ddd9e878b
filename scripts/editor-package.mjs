import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Packs today's source for a development editor and returns the path. Prints only when packing fails. */
export function packageExtension() {
  mkdirSync(join(root, '.cache'), { recursive: true });
  const vsix = join(root, '.cache', 'ctx.vsix');
  const result = spawnSync(process.execPath, [join(root, 'scripts', 'package.mjs'), vsix], { encoding: 'utf8' });
  if (result.status !== 0) throw new Error(`Packaging failed.\n${result.stdout}${result.stderr}`);
  return vsix;
}
