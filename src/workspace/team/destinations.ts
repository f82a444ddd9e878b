/** The places that the user has agreed to exchange records with. */
import type { Origin } from '../../model/origin';
import type { Sharing } from '../../store/sharing';
import { Ledger } from '../../team/ledger';
import { RedisStream } from '../../team/redis';
import { connect } from '../../team/redis-connection';
import { SharedFolder } from '../../team/shared-folder';
import type { Transport } from '../../team/transport';
import type { Workspace } from '../workspace';

export interface Destination {
  origin: Origin;
  /** As a message names it. */
  name: string;
  ledger: Ledger;
  isReceiveOnly: boolean;
  open(): Promise<Transport>;
}

export function destinationsOf(workspace: Workspace, { git, redis }: Sharing): Destination[] {
  const { journal, checkout } = workspace;
  const folder: Destination = {
    origin: 'git',
    name: '.ctx/shared',
    ledger: new Ledger(journal, 'git'),
    isReceiveOnly: false,
    open: async () => new SharedFolder(checkout.root),
  };
  if (!redis) return git ? [folder] : [];
  const stream = (origin: Origin, name: string, isReceiveOnly: boolean): Destination => ({
    origin,
    name: `${name} on ${serverOf(redis.url)}`,
    ledger: new Ledger(journal, `${serverOf(redis.url)}${new URL(redis.url).pathname} ${name} ${origin}`),
    isReceiveOnly,
    open: async () => new RedisStream(await connect(redis.url, workspace.credentials), name),
  });
  return [
    ...(git ? [folder] : []),
    stream('redis', redis.name, redis.receiveOnly),
    ...redis.related.map((name) => stream(`related-${name}`, name, true)),
  ];
}

function serverOf(url: string): string {
  return new URL(url).host;
}
