// Builds the extension and packs it. Usage: node scripts/package.mjs [OUTPUT.vsix]
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ensureBuilt, ROOT } from './install.mjs';

const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const packagePath = resolve(process.argv[2] ?? join(ROOT, `${name}-${version}.vsix`));

ensureBuilt();
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: ROOT,
  packagePath,
  // Everything is bundled, and there is no repository address to rewrite the README's links against.
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
