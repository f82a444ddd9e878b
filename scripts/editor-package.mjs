import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { provideEditor } from './editor.mjs';
import { ROOT } from './install.mjs';

/** Provides the editors of these ages and the package, and tells test/editor/harness where they are. */
export async function prepareEditors(...ages) {
  const editors = {};
  for (const age of ages) editors[age] = await provideEditor(age);
  process.env.CTX_TEST_SETUP = JSON.stringify({ vsix: packageExtension(), editors });
}

/** Packs today's source for a development editor and returns the path. Prints only when packing fails. */
export function packageExtension() {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const vsix = join(ROOT, '.cache', 'ctx.vsix');
  const result = spawnSync(process.execPath, [join(ROOT, 'scripts', 'package.mjs'), vsix], { encoding: 'utf8' });
  if (result.status !== 0) throw new Error(`Packaging failed.\n${result.stdout}${result.stderr}`);
  return vsix;
}
