// Finds or installs the redis-server that the tests and the benchmark of teams start on loopback.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, findProgram } from './editor.mjs';

/** Tells test/support/redis.ts where the program is. */
export function prepareRedis() {
  const prefix = join(cacheFolder(), 'redis');
  const cached = join(prefix, 'bin', 'redis-server');
  const find = () =>
    process.env.CTX_TEST_REDIS ?? findProgram('redis-server', 'valkey-server') ?? [cached].find(existsSync);
  const options = {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  };
  const conda = process.platform === 'win32' ? undefined : findProgram('micromamba', 'mamba', 'conda');
  if (!find() && conda) {
    console.log(`Installing redis-server into ${prefix}`);
    spawnSync(conda, ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', 'redis-server'], options);
  }
  const apt = findProgram('apt-get');
  if (!find() && apt && process.getuid?.() === 0) {
    console.log('Installing redis-server with apt-get');
    spawnSync(apt, ['update'], options);
    spawnSync(apt, ['install', '-y', '--no-install-recommends', 'redis-server'], options);
  }
  const program = find();
  if (program) process.env.CTX_TEST_REDIS = program;
}
