// Rewrites package.json's `languageModelTools` from the table in src/operations/tools.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import '../test/support/typescript.cjs';

const require = createRequire(import.meta.url);

const { toolContributions } = require('../test/editor/harness/tool-contributions.ts');
const file = new URL('../package.json', import.meta.url);
const manifest = JSON.parse(readFileSync(file, 'utf8'));
manifest.contributes.languageModelTools = toolContributions();
writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
