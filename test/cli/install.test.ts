import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import * as path from 'node:path';
import spawn from 'cross-spawn';
import { ENV, folder, repository, ROOT } from '../support/project';

describe('the package', () => {
  it('installs the command from `npm pack`, with no dependency to fetch', () => {
    const prefix = folder('prefix');
    const source = folder('source');
    // Packing runs the build, so it is done on a copy without scripts: other tests are using `dist`.
    const copy = `const fs = require('fs'), manifest = require('./package.json');
      for (const name of manifest.files.filter(fs.existsSync)) fs.cpSync(name, require('path').join(process.argv[1], name), { recursive: true });
      fs.writeFileSync(require('path').join(process.argv[1], 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));`;
    assert.equal(spawnSync(process.execPath, ['-e', copy, source], { cwd: ROOT }).status, 0);
    const npm = (...args) =>
      assert.equal(spawn.sync('npm', [...args, '--offline', '--no-audit'], { cwd: source, env: ENV }).status, 0);
    npm('pack');
    npm('install', '--global', '--prefix', prefix, `./${readdirSync(source).find((name) => name.endsWith('.tgz'))}`);
    const ctx = process.platform === 'win32' ? path.join(prefix, 'ctx.cmd') : path.join(prefix, 'bin', 'ctx');
    assert.match(
      String(spawn.sync(ctx, ['resume'], { cwd: repository().root, env: ENV }).stdout),
      /^Nothing is remembered/,
    );
  });
});
