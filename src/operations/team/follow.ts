import { LIMITS } from '../../model/limits';
import { readSharing } from '../../store/sharing';
import { RedisStream } from '../../team/redis';
import { connect } from '../../team/redis-connection';
import { operation } from '../operation';
import { destinationsOf } from './destinations';

/** Returns when the server has something that this clone has not read, or after a while. */
export const awaitNews = {
  isSlow: true,
  ...operation({}, async (workspace) => {
    const sharing = readSharing(workspace.journal);
    const own = destinationsOf(workspace, sharing).find(({ origin }) => origin === 'redis');
    if (!sharing.redis || !own) return { text: '', hasNews: false };
    const connection = await connect(sharing.redis.url, workspace.credentials, LIMITS.followSeconds);
    try {
      return {
        text: '',
        hasNews: await new RedisStream(connection, sharing.redis.name).waitBeyond(own.ledger.progress.cursor),
      };
    } finally {
      connection.close();
    }
  }),
};
