import { chmodSync, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);

/** Each front door is a bundle of its own, so that a process parses only what it needs. */
const BUNDLES = {
  ctx: 'src/main.ts',
  cli: 'src/cli/main.ts',
  extension: 'src/vscode/extension.ts',
  worker: 'src/vscode/worker.ts',
};
const DOORS = { './cli/main': './cli.js' };

const loadDoorsFromTheirBundles = {
  name: 'doors',
  setup(builder) {
    builder.onResolve({ filter: /^\.\/\w+\/main$/ }, ({ path }) => ({ path: DOORS[path], external: true }));
  },
};

mkdirSync('dist', { recursive: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(BUNDLES).filter(([, file]) => existsSync(file))),
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  minify: !process.argv.includes('--readable'),
  supported: { 'dynamic-import': false },
  legalComments: 'linked',
  plugins: [loadDoorsFromTheirBundles],
  logLevel: 'warning',
});
copyFileSync(require.resolve('sql.js/dist/sql-wasm.wasm'), 'dist/sql-wasm.wasm');
chmodSync('dist/ctx.js', 0o755);
