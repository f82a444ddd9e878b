import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Editor } from './editor';

/** A small Node project with a passing test. */
export const SHOP = {
  'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'node --test' } }),
  'src/parser.js': `const STATUSES = ['OPEN', 'DONE'];

exports.parseStatus = (text) => {
  const status = text.toUpperCase();
  if (!STATUSES.includes(status)) throw new Error(\`unknown status \${text}\`);
  return status;
};
`,
  'test/parser.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { parseStatus } = require('../src/parser');

test('reads a status', () => {
  assert.equal(parseStatus('open'), 'OPEN');
});
`,
};

/** A folder among the editor's scratch files, and the programs that a user would run in it from outside. */
export class Project {
  readonly root: string;

  constructor(
    private readonly editor: Editor,
    name: string,
    files: Record<string, string> = SHOP,
  ) {
    this.root = join(editor.scratch, name);
    for (const [file, text] of Object.entries(files)) this.write(file, text);
  }

  path(file: string): string {
    return join(this.root, file);
  }

  write(file: string, text: string): void {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
  }

  committed(): this {
    this.git('init', '-q', '-b', 'main');
    this.git('add', '.');
    this.git('commit', '-q', '-m', 'Start');
    return this;
  }

  git(...args: string[]): string {
    return this.run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);
  }

  /** The `ctx` command of the installed package. */
  ctx(...args: string[]): string {
    return this.feed('', ...args);
  }

  /** The same, with text on its standard input. */
  feed(input: string, ...args: string[]): string {
    const extensions = join(this.editor.scratch, 'extensions');
    const installed = readdirSync(extensions).find((name) => name.startsWith('ctx.ctx-continuity'))!;
    return this.run(process.execPath, [join(extensions, installed, 'dist', 'ctx.js'), ...args], input);
  }

  /** Saves a note, or whatever the flags make of it, and returns its id. */
  remember(text: string, ...flags: string[]): string {
    return JSON.parse(this.ctx('memory', 'add', text, ...flags, '--json')).id;
  }

  /** Every byte of the journal, to tell what was and was not captured. */
  journal(): string {
    const folder = this.path('.git/ctx');
    if (!existsSync(folder)) return '';
    return readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && /\.jsonl?$/.test(entry.name))
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
      .join('\n');
  }

  private run(program: string, args: string[], input?: string): string {
    return execFileSync(program, args, {
      cwd: this.root,
      env: this.editor.env,
      encoding: 'utf8',
      stdio: 'pipe',
      input,
    });
  }
}
