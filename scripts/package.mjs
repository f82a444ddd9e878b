// Builds the extension and packs it. Usage: node scripts/package.mjs [OUTPUT.vsix]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ensureInstalled } from './install.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const packagePath = resolve(process.argv[2] ?? join(root, `${name}-${version}.vsix`));

await ensureInstalled();
execFileSync(process.execPath, ['esbuild.mjs'], { cwd: root, stdio: 'inherit' });
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath,
  // Everything is bundled, and there is no repository address to rewrite the README's links against.
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  rewriteRelativeLinks: false,
});
