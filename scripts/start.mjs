// Opens an editor with the extension. Usage: npm start [-- FOLDER]
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { packageExtension } from './editor-package.mjs';
import { findProgram, hasDisplay, provideCodeServer } from './editor.mjs';
import { ensureBuilt, ROOT } from './install.mjs';

/** On Windows `code` is a batch file, which only a shell can run, so the program beside its folder is used. */
function findOwnEditor() {
  if (!hasDisplay()) return undefined;
  if (process.platform === 'win32') {
    const launcher = findProgram('code.cmd');
    return launcher && [join(dirname(launcher), '..', 'Code.exe')].find(existsSync);
  }
  const macLauncher = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';
  return findProgram('code', 'code-insiders', 'codium') ?? [macLauncher].find(existsSync);
}

/** A development window loads the build in place, and installs nothing into the user's profile. */
function openOwnEditor(program, folder) {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const args = ['--new-window', `--extensionDevelopmentPath=${ROOT}`, folder];
  spawn(program, args, { detached: true, stdio: 'ignore', env }).unref();
  console.log(`Opened ${folder} in VS Code, in a window that has Ctx loaded.`);
}

function serveEditor(folder) {
  const port = process.env.PORT ?? '0';
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65535) throw new Error(`PORT is "${port}". Set it to a port number.`);
  console.log('No desktop VS Code was found, so this starts code-server.');
  const { program, entry } = provideCodeServer('current');
  const profile = join(ROOT, '.cache', 'editor');
  const { config, password } = prepareProfile(profile);
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}' };
  // These would take the place of the configured password.
  delete env.PASSWORD;
  delete env.HASHED_PASSWORD;
  const common = [
    entry,
    '--config',
    config,
    '--user-data-dir',
    profile,
    '--extensions-dir',
    join(profile, 'extensions'),
  ];
  const install = spawnSync(program, [...common, '--force', '--install-extension', packageExtension()], { env });
  if (install.status !== 0) throw new Error(`Installing the extension failed.\n${install.stdout}${install.stderr}`);

  const flags = ['--bind-addr', `127.0.0.1:${port}`, '--disable-telemetry', '--disable-update-check'];
  const server = spawn(program, [...common, ...flags], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  createInterface({ input: server.stdout }).on('line', (line) => {
    const address = /HTTP server listening on (\S+)/.exec(line)?.[1];
    if (!address) return;
    console.log(`\nOpen      ${address}?folder=${encodeURIComponent(folder)}`);
    console.log(`Password  ${password}\n\nCtrl+C stops the editor.`);
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill('SIGTERM'));
  server.on('exit', (code) => process.exit(code ?? 0));
}

function prepareProfile(profile) {
  const settings = { 'telemetry.telemetryLevel': 'off', 'workbench.startupEditor': 'none' };
  for (const scope of ['User', 'Machine']) {
    mkdirSync(join(profile, scope), { recursive: true, mode: 0o700 });
    const file = join(profile, scope, 'settings.json');
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(settings, null, 2));
  }
  // JSON is YAML, which is what code-server reads.
  const config = join(profile, 'config.json');
  if (!existsSync(config)) {
    writeFileSync(config, JSON.stringify({ auth: 'password', password: randomBytes(12).toString('hex') }), {
      mode: 0o600,
    });
  }
  return { config, password: JSON.parse(readFileSync(config, 'utf8')).password };
}

try {
  // npm runs scripts in the package's root, and keeps the folder it was called from in INIT_CWD.
  const folder = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? ROOT);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder. Usage: npm start [-- FOLDER]`);
  }
  ensureBuilt();
  const own = findOwnEditor();
  if (own) openOwnEditor(own, folder);
  else serveEditor(folder);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
