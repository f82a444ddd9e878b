import type { Command } from 'commander';
import { LIMITS } from '../model/limits';
import { decodeText, oneLine } from '../model/text';
import type { Caller } from '../workspace/call';
import { Workspace } from '../workspace/workspace';

export interface CommonOptions {
  repo?: string;
  json?: boolean;
  agent?: string;
  session?: string;
}

/** Each is accepted before the command's name and after it, unless the command has a flag of that name. */
export function withCommonOptions(command: Command): Command {
  const common = [
    ['--repo <dir>', 'the repository (default: the one around the current folder)'],
    ['--json', 'answer in JSON'],
    ['--agent <name>', 'who is calling (default: CTX_AGENT)'],
    ['--session <key>', 'the session, where several share a checkout (default: CTX_SESSION)'],
  ] as const;
  for (const [flag, help] of common) {
    if (!command.options.some(({ long }) => long === flag.split(' ')[0])) command.option(flag, help);
  }
  return command;
}

export function openWorkspace(options: CommonOptions, isBrief = true): Workspace {
  return Workspace.open(options.repo ?? process.cwd(), { isBrief });
}

export function callerOf(options: CommonOptions): Caller {
  const named = (value: string | undefined): string | undefined => oneLine(value ?? '', LIMITS.name) || undefined;
  return {
    door: 'cli',
    agent: named(options.agent ?? process.env.CTX_AGENT) ?? 'cli',
    session: named(options.session ?? process.env.CTX_SESSION),
  };
}

export function print(text: string): void {
  if (text) process.stdout.write(`${text}\n`);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`ctx: ${oneLine(warning)}\n`);
}

export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** All of a pipe, or one line typed in a terminal, which is not echoed. */
export async function readSecret(prompt: string): Promise<string> {
  if (!process.stdin.isTTY)
    return decodeText(await (await import('node:stream/consumers')).buffer(process.stdin)).trim();
  const { createInterface } = await import('node:readline/promises');
  process.stderr.write(prompt);
  const terminal = createInterface({ input: process.stdin, terminal: true });
  const answer = await terminal.question('').catch(() => '');
  terminal.close();
  process.stderr.write('\n');
  return answer.trim();
}
