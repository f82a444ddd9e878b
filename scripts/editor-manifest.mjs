// Rewrites what is derived from the source: package.json's `languageModelTools`, and the policy's JSON Schema.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import '../test/support/typescript.cjs';

const require = createRequire(import.meta.url);

const { toolContributions } = require('../test/editor/harness/tool-contributions.ts');
const file = new URL('../package.json', import.meta.url);
const manifest = JSON.parse(readFileSync(file, 'utf8'));
manifest.contributes.languageModelTools = await toolContributions();
writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);

const { policySchema } = require('../test/support/policy-schema.ts');
const schema = new URL('../resources/schemas/policy.schema.json', import.meta.url);
writeFileSync(schema, `${JSON.stringify(policySchema(), null, 2)}\n`);
