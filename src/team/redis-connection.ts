/** One connection to Redis or Valkey. It never retries: a sync is safe to repeat, and says what went wrong. */
import { isIP } from 'node:net';
import { CtxError, errnoOf, messageOf } from '../model/errors';
import { LIMITS } from '../model/limits';
import { oneLine } from '../model/text';
import { readBytes } from '../repo/files';

export interface Credentials {
  /** The host and port that they are for. */
  server: string;
  username?: string;
  password?: string;
}

export interface Connection {
  call<Reply>(...words: string[]): Promise<Reply>;
  close(): void;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const KEPT = 'Nothing is lost: the next sync catches up.';

/** Returns the address as it is stored. */
export function checkRedisUrl(given: string): string {
  const refuse = (cause: string, remedy: string): never => {
    throw new CtxError('usage', `redis: ${cause}`, remedy);
  };
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^rediss?:$/i.test(url.protocol) || !url.hostname || !/^(\/\d*)?$/.test(url.pathname) || url.search) {
    return refuse('is not the address of a server.', 'Write it as rediss://HOST:PORT.');
  }
  if (url.password) refuse('holds a password, which ctx does not store.', 'Put it in CTX_REDIS_PASSWORD.');
  if (url.protocol === 'redis:' && !LOOPBACK.test(url.hostname.toLowerCase())) {
    refuse('redis:// has no TLS, and is only for this machine.', 'Use rediss://.');
  }
  return url.href;
}

export async function connect(address: string, given: Credentials | undefined, waitSeconds = 0): Promise<Connection> {
  const url = new URL(checkRedisUrl(address));
  const { CTX_REDIS_USERNAME, CTX_REDIS_PASSWORD } = process.env;
  const { username, password } =
    given?.server === url.host ? given : { username: CTX_REDIS_USERNAME, password: CTX_REDIS_PASSWORD };
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const common = {
    host,
    port: Number(url.port || 6379),
    reconnectStrategy: false as const,
    connectTimeout: LIMITS.connectSeconds * 1000,
    socketTimeout: (LIMITS.serverSeconds + waitSeconds) * 1000,
  };
  const { createClient } = await import('@redis/client');
  const client = createClient({
    socket:
      url.protocol === 'rediss:'
        ? { ...common, tls: true, ca: authority(), servername: isIP(host) ? undefined : host }
        : common,
    username: username || decodeURIComponent(url.username) || undefined,
    password: password || undefined,
    database: Number(url.pathname.slice(1)) || undefined,
    disableOfflineQueue: true,
    disableClientInfo: true,
  });
  // Each fault also rejects the call that meets it.
  client.on('error', () => undefined);
  const close = (): void => void (client.isOpen && client.destroy());
  const explained = (error: unknown): never => {
    close();
    throw explainFault(error, url.host);
  };
  await client.connect().catch(explained);
  return {
    call: <Reply>(...words: string[]) => client.sendCommand<Reply>(words).catch(explained),
    close,
  };
}

function authority(): Buffer | undefined {
  const file = process.env.CTX_REDIS_CA;
  const certificate = file ? readBytes(file) : undefined;
  if (!file || certificate) return certificate;
  throw new CtxError('refused', `CTX_REDIS_CA names ${file}, which is not a file.`, 'Correct the variable.');
}

function explainFault(error: unknown, server: string): CtxError {
  const causes = error instanceof AggregateError ? error.errors : [error];
  const cause = oneLine(messageOf(causes[0]), 200).replace(/\.$/, '');
  if (/WRONGPASS|NOAUTH|AUTH .*without any password/.test(cause)) {
    return new CtxError(
      'refused',
      `${server} did not accept the user name and password.`,
      `Set CTX_REDIS_USERNAME and CTX_REDIS_PASSWORD, or run "Ctx: Set Server Credentials". ${KEPT}`,
    );
  }
  if (/NOPERM|no permissions|can't run this command/.test(cause)) {
    const remedy = `Ask for a user with the rights in docs/redis.md. A reader runs \`ctx sync --receive-only\`. ${KEPT}`;
    return new CtxError('refused', `${server} does not let this user do that (${cause}).`, remedy);
  }
  if (/CERT|SIGNATURE|ISSUER/.test(errnoOf(causes[0]) ?? '')) {
    const remedy = 'For a private authority, name its certificate file in CTX_REDIS_CA.';
    return new CtxError('refused', `The certificate of ${server} is not trusted (${cause}).`, remedy);
  }
  return new CtxError('network', `The sync with ${server} failed (${cause}).`, `Check that it is up. ${KEPT}`);
}
