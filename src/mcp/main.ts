/** `ctx mcp`: the operations over standard input and output. */
import { parseArgs } from 'node:util';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageOf } from '../model/errors';
import { createServer } from './server';

const FLAGS = {
  repo: { type: 'string' },
  agent: { type: 'string' },
  'read-only': { type: 'boolean' },
  json: { type: 'boolean' },
} as const;

export async function main(args: string[]): Promise<void> {
  let flags;
  try {
    flags = parseArgs({ args, options: FLAGS }).values;
  } catch (error) {
    process.stderr.write(`ctx: ${messageOf(error)}. See \`ctx mcp --help\`.\n`);
    process.exit(2);
  }
  const { server, repositories } = createServer({
    repo: flags.repo,
    agent: flags.agent,
    readOnly: flags['read-only'] ?? false,
  });
  // With its input closed the process has nothing left to wait for but the calls under way, which still get their answers.
  process.once('beforeExit', () => void repositories.close());
  process.stdout.on('error', () => process.exit(0));
  await server.connect(new StdioServerTransport());
}
