import { LIMITS } from '../../model/limits';
import { readSharing } from '../../store/sharing';
import { RedisStream } from '../../team/redis';
import { connect } from '../../team/redis-connection';
import { destinationsOf } from '../../workspace/team/destinations';
import { operation } from '../operation';

/** Returns when the server has something that this clone has not read, or after a while. */
export const awaitNews = operation({}, async (call) => {
  const sharing = readSharing(call.journal);
  const own = destinationsOf(call.workspace, sharing).find(({ origin }) => origin === 'redis');
  if (!sharing.redis || !own) return { text: '', hasNews: false };
  const connection = await connect(sharing.redis.url, call.workspace.credentials, LIMITS.followSeconds);
  try {
    return {
      text: '',
      hasNews: await new RedisStream(connection, sharing.redis.name).waitBeyond(own.ledger.progress.cursor),
    };
  } finally {
    connection.close();
  }
});
