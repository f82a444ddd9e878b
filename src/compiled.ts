import { existsSync, readFileSync } from 'node:fs';
import * as path from 'node:path';
import { Script } from 'node:vm';

/** The same wrapper as Node's own, which `esbuild.mjs` compiles too: V8 takes a cache only for the very same source. */
const wrapped = (source: string): string =>
  `(function (exports, require, module, __filename, __dirname) {${source}\n})`;

/**
 * Has the bundles beside this one load from the bytecode that the build left with them, which saves a short process a
 * fifth of its time. Another version of Node refuses that bytecode, and compiles the source as usual.
 */
export function useCompiledBundles(): void {
  const loadSource = require.extensions['.js'];
  require.extensions['.js'] = (module, filename) => {
    const cache = `${filename}.cache`;
    if (path.dirname(filename) !== __dirname || !existsSync(cache)) return loadSource(module, filename);
    const script = new Script(wrapped(readFileSync(filename, 'utf8')), { filename, cachedData: readFileSync(cache) });
    return script.runInThisContext()(module.exports, module.require.bind(module), module, filename, __dirname);
  };
}
