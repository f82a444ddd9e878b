import * as path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { matchesCommand, SECRET_FILES } from '../model/patterns';
import type { PolicyFile } from '../model/policy';
import { readText, statOf } from '../repo/files';
import { ctxHome } from '../repo/home';
import type { Journal } from './journal';

export interface PolicySource {
  /** A team's policy comes with the clone, and can only tighten the others. */
  owner: 'user' | 'repository' | 'team';
  file: string;
  policy?: PolicyFile;
  /** Names the line. */
  problem?: string;
}

const FILE_NAME = 'policy.yaml';
const SECRET_FILE_MARKS = SECRET_FILES.map((pattern) => pattern.replace(/[!*]/g, ''));
const MAX_BYTES = 256 * 1024;

/** The policy files that apply to a checkout, taken together. */
export class Policy {
  private pathRules: Ignore[] | undefined;

  private constructor(readonly sources: PolicySource[]) {}

  static async read(root: string, journal: Journal): Promise<Policy> {
    const sources: PolicySource[] = [
      { owner: 'user', file: ctxHome(FILE_NAME) },
      { owner: 'repository', file: journal.pathOf(FILE_NAME) },
      { owner: 'team', file: path.join(root, '.ctx', 'shared', FILE_NAME) },
    ];
    for (const source of sources) {
      const stat = statOf(source.file);
      if (!stat || (source.owner === 'team' && !stat.isFile())) continue;
      const { parsePolicy } = await import('./policy-file');
      const read =
        stat.size > MAX_BYTES ? { line: 1, problem: 'it is too large' } : parsePolicy(readText(source.file) ?? '');
      if ('policy' in read) source.policy = read.policy;
      else source.problem = `${source.file}, line ${read.line}: ${read.problem}.`;
    }
    return new Policy(sources);
  }

  /** While the user's own policy cannot be read, ctx cannot know what to keep out, and captures nothing. */
  get obstacle(): string | undefined {
    return this.sources.find(({ owner, problem }) => owner !== 'team' && problem)?.problem;
  }

  excludesPath(stored: string): boolean {
    if (stored === '' || stored === '.') return false;
    const lower = stored.toLowerCase();
    // Compiling the rules is slow beside a hook's whole time, and most paths cannot match any.
    if (!this.sources.some(({ policy }) => policy) && !SECRET_FILE_MARKS.some((mark) => lower.includes(mark)))
      return false;
    const patternsOf = (isTeam: boolean): string[] =>
      this.sources
        .filter(({ owner }) => (owner === 'team') === isTeam)
        .flatMap(({ policy }) => policy?.exclude?.paths ?? []);
    // Kept apart, so that a `!` in the team's list cannot let in what the user keeps out.
    this.pathRules ??= [[...SECRET_FILES, ...patternsOf(false)], patternsOf(true)].map((patterns) =>
      ignore({ allowRelativePaths: true }).add(patterns.map((pattern) => pattern.replace(/^\.\//, '/'))),
    );
    return this.pathRules.some((rules) => rules.ignores(stored));
  }

  /** `commands` are the ways to spell the parts of one command line. */
  excludesCommand(commands: readonly string[]): boolean {
    const patterns = this.sources.flatMap(({ policy }) => policy?.exclude?.commands ?? []);
    return patterns.some((pattern) => commands.some((command) => matchesCommand(command, pattern)));
  }

  get excludesPrompts(): boolean {
    return this.sources.some(({ policy }) => policy?.exclude?.prompts);
  }

  /** A clone cannot name checks, or it could have any command verify a claim. */
  get checks(): string[] {
    return this.sources.flatMap(({ owner, policy }) => (owner === 'team' ? [] : (policy?.checks ?? [])));
  }

  /** How an excluded file may be spoken of. Its own name may be the secret, where the user wrote the rule. */
  nameOfExcluded(stored: string): string {
    const pattern = this.pathRules?.map((rules) => rules.test(stored).rule?.pattern).find(Boolean);
    return pattern === undefined || SECRET_FILES.includes(pattern) ? stored : pattern;
  }

  withoutExcluded<T>(byPath: Record<string, T>): Record<string, T> {
    return Object.fromEntries(Object.entries(byPath).filter(([file]) => !this.excludesPath(file)));
  }
}
