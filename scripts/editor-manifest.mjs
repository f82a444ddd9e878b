// Rewrites package.json's `languageModelTools` from the table in src/operations/tools.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { require } from 'tsx/cjs/api';

const { toolContributions } = require('../test/editor/harness/tool-contributions.ts', import.meta.url);
const file = new URL('../package.json', import.meta.url);
const manifest = JSON.parse(readFileSync(file, 'utf8'));
manifest.contributes.languageModelTools = toolContributions();
writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
