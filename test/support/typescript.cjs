/** Lets Node require TypeScript. A lazy `import()` becomes a `require`, as it does in the bundles. */
const { readFileSync } = require('node:fs');
const { transformSync } = require('esbuild');

process.setSourceMapsEnabled(true);
require.extensions['.ts'] = (module, file) => {
  const options = { loader: 'ts', format: 'cjs', target: 'node20', sourcemap: 'inline', sourcefile: file };
  const { code } = transformSync(readFileSync(file, 'utf8'), { ...options, supported: { 'dynamic-import': false } });
  module._compile(code, file);
};
