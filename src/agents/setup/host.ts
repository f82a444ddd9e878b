/** What set-up knows of an agent's host. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import type { FileEdit, JsonObject } from './settings/entry';

/** The root of a project, or undefined for the user's own settings. */
export type Scope = string | undefined;

export interface Server {
  command: string;
  args: string[];
}

export interface Host {
  id: string;
  title: string;
  /** Its commands. One of them on the PATH, or its home folder, shows that it is installed. */
  programs: string[];
  home(): string;
  /** The Markdown file that it always reads, where there is one. */
  instructions(project: Scope): string | undefined;
  mcp: {
    file(project: Scope): string;
    /** The key under which servers are listed by name. */
    key: string;
    /** How it spells a server, where that is not `{command, args}`. */
    spell?(server: Server): JsonObject;
  };
  hooks(project: Scope): FileEdit | undefined;
  /** What is left to the user. ctx never grants trust or approval. */
  steps(project: Scope): string[];
}

export function homeFrom(variable: string, ...usual: string[]): string {
  return path.resolve(process.env[variable] || path.join(homedir(), ...usual));
}

/** For files of which a host reads only the first: creating one would hide the others. */
export function firstPresent(files: readonly string[], otherwise: string): string {
  return files.find((file) => existsSync(file)) ?? otherwise;
}

export function isInstalled(host: Host): boolean {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const names = host.programs.flatMap((program) => suffixes.map((suffix) => program + suffix));
  return existsSync(host.home()) || folders.some((folder) => names.some((name) => existsSync(path.join(folder, name))));
}

export function serverEdit({ mcp }: Host, project: Scope, name: string, server: Server, mark: string): FileEdit {
  const file = mcp.file(project);
  const value = mcp.spell?.(server) ?? { ...server };
  const format = file.endsWith('.toml') ? 'toml' : 'json';
  return { file, format, entries: [{ kind: 'member', path: [mcp.key, name], value, mark }] };
}

export function instructionsEdit(host: Host, project: Scope, name: string, text: string): FileEdit | undefined {
  const file = host.instructions(project);
  return file === undefined ? undefined : { file, format: 'markdown', entries: [{ kind: 'block', name, text }] };
}
