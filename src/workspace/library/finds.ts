/** Looks through one host's own files for what could be in the library, and puts each find in the library's form. */
import { existsSync } from 'node:fs';
import * as path from 'node:path';
import type { Host, Scope } from '../../agents/setup/host';
import { compact, readServer } from '../../agents/setup/servers';
import { readSettings, realPathOf } from '../../agents/setup/settings/disk';
import { formatOf, valueOf } from '../../agents/setup/settings/editor';
import { isObject, valueAt } from '../../agents/setup/settings/entry';
import { entryParts, type Parts, type Spot, textParts } from '../../agents/sync/placement';
import { tomlOf } from '../../library/additions';
import {
  assertSafeName,
  attempt,
  markdownOf,
  type Problem,
  readMarkdown,
  readPlain,
  readToml,
} from '../../library/documents';
import { libraryFolder } from '../../library/location';
import { readSkill } from '../../library/resources';
import type { Variables } from '../../library/secrets';
import { isInside } from '../../model/paths';
import type { Fields } from '../../model/record';
import { secretsIn } from '../../model/redact';
import { VARIABLE } from '../../model/server';
import { listFolder, statOf } from '../../repo/files';
import { spotFor, withoutBlocks } from './placements';

export interface Find extends Spot {
  /** What it is now, in the host's files. */
  present: Parts;
  /** What it becomes in the library. */
  content: Parts;
  /** The same for two hosts' copies of one thing, whatever settings of their own they add. */
  gist: string;
  /** The one host that it goes to, where others would drop its limits or misread it. */
  keptFor?: string;
}

type Found = Pick<Find, 'present' | 'content' | 'gist' | 'keptFor'>;

/** Settings that restrict what a server or a subagent may do. */
const LIMITING = /tools$|permission|sandbox|readonly/i;
/** `@FILE` on a line of its own pulls in a file beside this one, and would lead nowhere from any other place. */
export const IMPORT_LINE = /^@\S+[ \t]*$\n?/gm;

export function findsOf(host: Host, root: Scope, variables: Variables, problems: Problem[]): Find[] {
  const finds: Find[] = [];
  const look = (
    kind: Spot['kind'],
    name: string,
    spot: Pick<Spot, 'file' | 'form' | 'path'>,
    read: () => Found | undefined,
  ): void => {
    const real = realPathOf(spot.file);
    if (isInside(realPathOf(libraryFolder()), real)) return;
    const found = attempt(problems, spot.file, () => {
      if (root && !isInside(root, real)) throw new Error('it leads out of the project');
      assertSafeName(name, spot.file);
      return read();
    });
    if (found) finds.push({ ...spot, ...found, kind, name, root, hosts: [host.id] });
  };

  if (existsSync((host.ownInstructions ?? host.instructions)(root) ?? '')) {
    const spot = spotFor(host, root, 'instructions', '');
    look('instructions', 'instructions', spot, () => {
      const text = withoutBlocks(readPlain(spot.file)).replace(IMPORT_LINE, '').trim();
      const clean = variables.inText('instructions_secret', text);
      return text ? { present: textParts(text), content: textParts(clean), gist: clean } : undefined;
    });
  }
  for (const folder of host.skills(root).map(realPathOf)) {
    for (const name of listFolder(folder).filter(
      (one) => !one.startsWith('.') && !statOf(path.join(folder, one))?.isFile(),
    )) {
      const file = path.join(folder, name);
      look('skill', name, { form: 'folder', file }, () => skillIn(file, name, variables));
    }
  }
  const { suffix } = host.subagents;
  for (const entry of listFolder(host.subagents.folder(root)).filter((one) => one.toLowerCase().endsWith(suffix))) {
    const [name, file] = [entry.slice(0, -suffix.length), path.join(host.subagents.folder(root), entry)];
    look('subagent', name, { form: 'file', file }, () => subagentIn(file, name, host, variables));
  }
  const settings = host.mcp.file(root);
  const servers = attempt(problems, settings, () =>
    valueAt(valueOf(readSettings(settings) ?? '', formatOf(settings)), [host.mcp.key]),
  );
  for (const [name, entry] of Object.entries(isObject(servers) ? servers : {})) {
    if (name === 'ctx' || !isObject(entry)) continue;
    look('mcp', name, spotFor(host, root, 'mcp', name), () => {
      const { server, rest } = readServer(entry, host.mcp.isUrlSse);
      if (!server.command && !server.url) throw new Error(`server ${name} has neither a command nor a url`);
      if (secretsIn(JSON.stringify(rest)).length > 0)
        throw new Error(`server ${name} holds a secret in a setting that only this host knows`);
      const clean = variables.inServer(name, server);
      const keptFor =
        isBoundToHost(rest) || /\$\{/.test(JSON.stringify(clean).replace(VARIABLE, '')) ? host.id : undefined;
      const text = tomlOf(compact({ agents: keptFor && [keptFor], ...clean, [host.id]: rest }));
      return { present: entryParts(entry), content: textParts(text), gist: tomlOf(clean), keptFor };
    });
  }
  return finds;
}

function skillIn(folder: string, name: string, variables: Variables): Found {
  const { files } = readSkill(name, folder);
  const content = new Map(
    [...files].map(([file, bytes]) => {
      const text = bytes.includes(0) ? '' : bytes.toString();
      if (secretsIn(text).length === 0) return [file, bytes];
      // A reference would break a script, which no host fills in.
      if (!/\.md$/i.test(file)) throw new Error(`${file} seems to hold a secret: have it read a variable instead`);
      return [file, Buffer.from(variables.inText(`${name}_secret`, text))];
    }),
  );
  return { present: files, content, gist: String(content.get('SKILL.md')) };
}

function subagentIn(file: string, name: string, host: Host, variables: Variables): Found {
  const document = host.subagents.suffix === '.toml' ? readToml(file) : readMarkdown(file);
  const {
    name: declared,
    description = name,
    developer_instructions: prompt = document.body,
    ...rest
  } = document.fields;
  const own = Object.fromEntries(Object.entries(rest).filter(([key, value]) => host.subagents.fields?.[key] !== value));
  const keptFor = isBoundToHost(own) ? host.id : undefined;
  const settings = compact({ name: declared === name ? undefined : declared, ...own });
  const text = markdownOf(compact({ description, agents: keptFor && [keptFor], [host.id]: settings }), String(prompt));
  const content = textParts(variables.inText(`${name}_secret`, text));
  return { present: textParts(document.text), content, gist: String(prompt).trim(), keptFor };
}

function isBoundToHost(settings: Fields): boolean {
  const limits = Object.entries(settings).filter(([name, value]) => LIMITING.test(name) && String(value) !== '*');
  return limits.length > 0 || settings.enabled === false || settings.disabled === true;
}
