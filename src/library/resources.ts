/** The skills, subagents and MCP servers of a library. One that is broken is named, and the rest are read. */
import { statSync } from 'node:fs';
import * as path from 'node:path';
import * as z from 'zod/mini';
import { choice } from '../model/choice';
import { LIMITS } from '../model/limits';
import type { Fields } from '../model/record';
import { mapTexts, type Server } from '../model/server';
import { listFolder, readBytes } from '../repo/files';
import {
  assertSafeName,
  attempt,
  BrokenFile,
  type Document,
  entryIn,
  fieldsOf,
  lineWith,
  LIST,
  type Problem,
  readMarkdown,
  readToml,
} from './documents';

export const RESOURCE_FOLDERS = { skill: 'skills', subagent: 'subagents', mcp: 'mcp' } as const;
export type ResourceKind = keyof typeof RESOURCE_FOLDERS;

interface Common {
  name: string;
  /** Its file or folder in the library. */
  source: string;
}
interface ForHosts extends Common {
  document: Document;
  /** The hosts that it is for. Without it, all. */
  agents?: string[];
}
export type Resource =
  /** `isLinkable` is false where SKILL.md is saved in a way that hosts cannot read, so that a clean copy is needed. */
  | (Common & { kind: 'skill'; files: Map<string, Buffer>; isLinkable: boolean })
  | (ForHosts & { kind: 'subagent'; description: string })
  | (ForHosts & { kind: 'mcp'; server: Server })
  | (Common & { kind: 'broken'; of: ResourceKind });

const text = z.string().check(z.trim(), z.minLength(1));
const table = z.optional(z.record(z.string(), z.coerce.string()));
const DESCRIBED = z.object({ description: text, name: z.optional(text), agents: z.optional(LIST) });
/** Any other key must be a table, which holds settings for the host that it is named after. */
const SERVER = z.catchall(
  z.object({
    command: z.optional(text),
    args: z.optional(z.array(z.coerce.string())),
    env: table,
    url: z.optional(text),
    headers: table,
    transport: z.optional(choice(['stdio', 'http', 'sse'])),
    agents: z.optional(LIST),
  }),
  z.unknown(),
);
const SUFFIXES = { skill: '', subagent: '.md', mcp: '.toml' };
const READERS = { skill: readSkill, subagent: readSubagent, mcp: readServer };

export function readResources(library: string, problems: Problem[]): Resource[] {
  return (Object.keys(RESOURCE_FOLDERS) as ResourceKind[]).flatMap((kind) => {
    const folder = entryIn(library, RESOURCE_FOLDERS[kind]);
    const isOne = (entry: string): boolean =>
      !entry.startsWith('.') &&
      (kind === 'skill'
        ? !statSync(path.join(folder, entry), { throwIfNoEntry: false })?.isFile()
        : entry.toLowerCase().endsWith(SUFFIXES[kind]));
    return listFolder(folder)
      .filter(isOne)
      .map((entry): Resource => {
        const [name, source] = [entry.slice(0, entry.length - SUFFIXES[kind].length), path.join(folder, entry)];
        const read = (): Resource => {
          assertSafeName(name, source);
          return READERS[kind](name, source);
        };
        return attempt(problems, source, read) ?? { kind: 'broken', of: kind, name, source };
      });
  });
}

export function sourceOf(library: string, kind: ResourceKind, name: string): string {
  return entryIn(entryIn(library, RESOURCE_FOLDERS[kind]), name + SUFFIXES[kind]);
}

/** What a subagent or a server says for one host alone. */
export function settingsFor({ fields }: Document, host: string): Fields {
  const settings = fields[host];
  return typeof settings === 'object' && !Array.isArray(settings) ? (settings as Fields) : {};
}

export function readSkill(name: string, source: string): Resource & { kind: 'skill' } {
  const document = readMarkdown(entryIn(source, 'SKILL.md'));
  const { name: declared } = fieldsOf(document, DESCRIBED);
  if (declared === undefined) throw new BrokenFile({ file: document.file, line: 1, reason: 'name is missing' });
  assertSafeName(declared, document.file, lineWith(document, declared));
  const files = filesUnder(source);
  const isLinkable = files.get('SKILL.md')?.toString().replaceAll('\r\n', '\n') === document.text.trimStart();
  if (!isLinkable) {
    files.delete(path.basename(document.file));
    files.set('SKILL.md', Buffer.from(document.text.trimStart()));
  }
  return { kind: 'skill', name, source, files, isLinkable };
}

function readSubagent(name: string, source: string): Resource {
  const document = readMarkdown(source);
  const { description, agents } = fieldsOf(document, DESCRIBED);
  return { kind: 'subagent', name, source, document, description, agents };
}

function readServer(name: string, source: string): Resource {
  const document = readToml(source);
  const { command, args, env, url, headers, transport, agents, ...rest } = fieldsOf(document, SERVER);
  const fault = (line: number, reason: string): BrokenFile => new BrokenFile({ file: source, line, reason });
  const stray = Object.keys(rest).find((key) => Object.keys(settingsFor(document, key)).length === 0);
  if (stray) throw fault(lineWith(document, stray), `${stray} is not a known key`);
  if (!command === !url) throw fault(1, 'it needs either a command or a url');
  if (name.toLowerCase() === 'ctx') throw fault(1, 'the name ctx is that of the server which `ctx init` adds');
  const server: Server = command
    ? { command, args: args ?? [], env }
    : { url, headers, transport: transport === 'sse' ? transport : undefined };
  return { kind: 'mcp', name, source, document, agents, server: mapTexts(server, String) };
}

/** By their paths, with forward slashes. */
function filesUnder(root: string): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  let bytes = 0;
  const walk = (folder: string[]): void => {
    for (const name of listFolder(path.join(root, ...folder)).filter(
      (entry) => !['.git', '.DS_Store'].includes(entry),
    )) {
      const file = path.join(root, ...folder, name);
      const stat = statSync(file, { throwIfNoEntry: false });
      if (!stat) throw new BrokenFile({ file, reason: 'it is a link that leads nowhere' });
      if (
        (bytes += stat.size) > LIMITS.skillBytes ||
        files.size >= LIMITS.skillFiles ||
        folder.length > LIMITS.folderDepth
      ) {
        throw new BrokenFile({
          file: root,
          reason: `a skill is at most ${LIMITS.skillFiles} files and ${LIMITS.skillBytes / 2 ** 20} MiB, ${LIMITS.folderDepth} folders deep`,
        });
      }
      if (stat.isDirectory()) walk([...folder, name]);
      else if (stat.isFile()) files.set([...folder, name].join('/'), readBytes(file) ?? Buffer.of());
    }
  };
  walk([]);
  return files;
}
