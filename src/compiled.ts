import { existsSync, readFileSync } from 'node:fs';
import * as path from 'node:path';
import { Script } from 'node:vm';
import { hasBriefFlags } from './store/engine';

/**
 * Has the bundles beside this one load from the bytecode that `scripts/warm-up.mjs` left with them, which saves a short
 * process a fifth of its time. V8 takes it only in the same version and under the same flags, and otherwise compiles
 * the source as usual.
 */
export function useCompiledBundles(): void {
  const loadSource = require.extensions['.js'];
  require.extensions['.js'] = (module, filename) => {
    const cache = `${filename}.${hasBriefFlags() ? 'brief' : 'cache'}`;
    if (path.dirname(filename) !== __dirname || !existsSync(cache)) return loadSource(module, filename);
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
    const script = new Script(source, { filename, cachedData: readFileSync(cache) });
    return script.runInThisContext()(module.exports, module.require.bind(module), module, filename, __dirname);
  };
}
