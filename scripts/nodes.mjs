/** Installs the versions of Node that the packed command is tested on: the oldest supported, and the newest of each later line. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './editor.mjs';
import { npm } from './install.mjs';

const VERSIONS = ['20.19.0', '22', '24'];
const { platform, arch } = process;
const PACKAGE = `node-${platform === 'darwin' && arch === 'arm64' ? 'bin-' : ''}${platform.replace('win32', 'win')}-${arch}`;

/** Returns the path of each program, by version. */
export function prepareNodes() {
  // By month, so that a kept cache does not stay on a release that was once the newest.
  const month = new Date().toISOString().slice(0, 7);
  const programs = VERSIONS.map((version) => {
    const folder = join(cacheFolder(), `node-${version}`);
    if (!existsSync(join(folder, month))) {
      mkdirSync(folder, { recursive: true });
      const flags = ['--prefix', folder, '--ignore-scripts', '--no-bin-links', '--no-audit', '--no-fund'];
      if (npm(['install', ...flags, `${PACKAGE}@${version}`], { cwd: folder }) !== 0)
        throw new Error(`Node ${version} could not be installed. See the messages of npm above.`);
      writeFileSync(join(folder, month), '');
    }
    return [version, join(folder, 'node_modules', PACKAGE, 'bin', platform === 'win32' ? 'node.exe' : 'node')];
  });
  return Object.fromEntries(programs);
}
