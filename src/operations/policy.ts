import * as z from 'zod/mini';
import { CtxError } from '../model/errors';
import { oneLine } from '../model/text';
import { readText, writeWhole } from '../repo/files';
import { names, operation } from './operation';

const TEMPLATE = `# What ctx keeps out of this repository's memory. This file is yours alone, and is never committed.
exclude:
  # In the syntax of .gitignore. .env and key files are always out, unless a ! lets one in.
  paths: []
  # Commands that start like this are not recorded. * stands for anything.
  commands: []
  # true keeps every prompt out.
  prompts: false
# Commands of your own that count as tests.
checks: []
`;

export const policy = operation(
  {
    excludePaths: z.optional(names),
    excludeCommands: z.optional(names),
    checks: z.optional(names),
    create: z.optional(z.boolean()),
  },
  async (workspace, { excludePaths, excludeCommands, checks, create }) => {
    const own = (await workspace.policy()).sources.find(({ owner }) => owner === 'repository')!;
    const additions = Object.entries({ 'exclude.paths': excludePaths, 'exclude.commands': excludeCommands, checks });
    const isEdit = additions.some(([, entries]) => entries);
    if (isEdit && own.problem) throw new CtxError('refused', own.problem, 'Correct the file first.');
    if (isEdit || (create && readText(own.file) === undefined)) {
      const { addToPolicy } = await import('../store/policy-file');
      let text = readText(own.file) ?? TEMPLATE;
      for (const [key, entries] of additions) if (entries) text = addToPolicy(text, key.split('.'), entries);
      await workspace.withWritableJournal((journal) => journal.create());
      writeWhole(own.file, text, { durable: true });
    }

    const { sources } = await workspace.policy();
    const lines = sources.flatMap(({ owner, file, policy: read, problem }) => [
      `${owner}: ${problem ?? (read ? file : `${file} (none)`)}`,
      ...(read?.exclude?.paths ?? []).map((entry) => `  excluded path: ${oneLine(entry)}`),
      ...(read?.exclude?.commands ?? []).map((entry) => `  excluded command: ${oneLine(entry)}`),
      ...(read?.exclude?.prompts ? ['  prompts are excluded'] : []),
      ...(read?.checks ?? []).map(
        (entry) => `  check: ${oneLine(entry)}${owner === 'team' ? ' (not used: only you can name checks)' : ''}`,
      ),
    ]);
    return { text: lines.join('\n'), file: own.file, sources };
  },
);
