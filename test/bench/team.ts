/** Twenty members converge through a real server, and then one syncs a little or a lot. */
import { perform } from '../../src/operations/table';
import { Workspace } from '../../src/workspace/workspace';
import { CTX, repository } from '../support/project';
import { Redis, WRITER } from '../support/redis';
import { sentences } from './history';
import { report, runNode } from './measure';

const MEMBERS = 20;
const NEW_RECORDS = [0, 10, 100, 1_000, 10_000];
const CALLER = { agent: 'cli', door: 'cli' };

export async function team([records] = ['100000']) {
  Object.assign(process.env, WRITER);
  const redis = await new Redis({ persists: false, tls: false }).start();
  try {
    const members = Array.from({ length: MEMBERS }, () => repository());
    const add = (member, count, seed) =>
      member.do('memory.addMany', { lessons: sentences(count, seed).map((text) => ({ text })) });
    for (const [n, member] of members.entries()) {
      await member.do('share.on', { redis: redis.url });
      await add(member, Number(records) / MEMBERS, n);
    }
    const start = performance.now();
    for (const member of [...members, ...members])
      runNode([CTX, 'sync'], { cwd: member.root, env: { ...member.env, ...WRITER } });
    const seconds = (performance.now() - start) / 1000;
    const totals = members.map((member) => member.json(['memory', 'list', '--limit', '1']).total);
    if (totals.some((total) => total !== Number(records))) throw new Error(`The members did not converge: ${totals}`);
    report(
      `${MEMBERS} members, one after another, each hold ${records}`,
      `${(seconds / MEMBERS).toFixed(1)} s a member`,
    );
    report('memory of the server', /used_memory_human:(\S+)/.exec(await redis.call('INFO', 'memory'))[1]);

    const [sender, receiver] = members.slice(0, 2).map(({ root }) => Workspace.open(root));
    for (const workspace of [sender, receiver]) await perform('sync', workspace, {}, CALLER);
    for (const count of NEW_RECORDS) {
      const lessons = sentences(count, count).map((text) => ({ text }));
      if (count > 0) await perform('memory.addMany', sender, { lessons }, CALLER);
      await perform('overview', sender, {}, CALLER);
      const [sent, received] = [await costOf(redis, sender), await costOf(redis, receiver)];
      report(`${count} new, in a running process: sending`, sent);
      report(`${count} new, in a running process: receiving`, received);
    }
  } finally {
    await redis.remove();
  }
}

async function costOf(redis, workspace) {
  await redis.call('CONFIG', 'RESETSTAT');
  const start = performance.now();
  await perform('sync', workspace, {}, CALLER);
  const time = performance.now() - start;
  const bytes = [...(await redis.call('INFO', 'stats')).matchAll(/total_net_(?:in|out)put_bytes:(\d+)/g)];
  return `${time.toFixed(0)} ms, ${(bytes.reduce((sum, [, count]) => sum + Number(count), 0) / 1024).toFixed(1)} KiB`;
}
