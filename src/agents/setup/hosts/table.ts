import { CtxError } from '../../../model/errors';
import type { Host } from '../host';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { cursor } from './cursor';
import { gemini } from './gemini';
import { kimi } from './kimi';
import { opencode } from './opencode';

export const HOSTS: readonly Host[] = [copilot, claude, codex, gemini, cursor, opencode, kimi];

/** Each entry may name several, with commas. */
export function hostsNamed(names: readonly string[]): Host[] {
  return [...new Set(names.flatMap((entry) => entry.split(',')).map(hostNamed))];
}

export function hostNamed(name: string): Host {
  const wanted = name.trim().toLowerCase();
  const host = HOSTS.find(({ id, title }) => [id, title.toLowerCase().replace(' ', '-')].includes(wanted));
  if (host) return host;
  const known = HOSTS.map(({ id }) => id).join(', ');
  throw new CtxError(
    'usage',
    `${JSON.stringify(name.slice(0, 40))} is not an agent that ctx knows.`,
    `Name one of ${known}.`,
  );
}
