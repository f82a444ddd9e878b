/** Says where each resource of the library belongs, in each host's own place and format. */
import { existsSync } from 'node:fs';
import * as path from 'node:path';
import type { Host, Scope } from '../../agents/setup/host';
import { usualSpelling } from '../../agents/setup/servers';
import { realPathOf } from '../../agents/setup/settings/disk';
import { withoutEntries } from '../../agents/setup/settings/editor';
import { BLOCK, entryParts, keyOf, type Placement, type Spot, textParts } from '../../agents/sync/placement';
import { asBlock } from '../../agents/sync/spots';
import { tomlOf } from '../../library/additions';
import { BrokenFile, entryIn, markdownOf, readPlain } from '../../library/documents';
import { libraryFolder } from '../../library/location';
import type { Selection } from '../../library/projects';
import { type Resource, settingsFor } from '../../library/resources';
import { isInside } from '../../model/paths';
import { readBytes, statOf } from '../../repo/files';

export type Usable = Exclude<Resource, { kind: 'broken' }> | Instructions;

export interface Instructions {
  kind: 'instructions';
  name: string;
  source: string;
  text: string;
  /** False where the file is saved in a way that hosts cannot read. */
  isLinkable: boolean;
}

export function readInstructions({ folder }: Selection): Instructions | undefined {
  const source = entryIn(folder, 'instructions.md');
  const text = statOf(source) ? withoutBlocks(readPlain(source)) : '';
  const marker = text.split('\n').findIndex((line) => line.startsWith('<<<<<<< '));
  if (marker >= 0) throw new BrokenFile({ file: source, line: marker + 1, reason: 'it holds a conflict of Git' });
  const isLinkable = readBytes(source)?.toString().replaceAll('\r\n', '\n').trim() === text;
  return text ? { kind: 'instructions', name: 'instructions', source, text, isLinkable } : undefined;
}

/** Without what ctx itself put into a Markdown file. */
export function withoutBlocks(text: string): string {
  const entries = ['ctx', BLOCK].map((name) => ({ kind: 'block' as const, name, text: '' }));
  return withoutEntries(text, { file: '', format: 'markdown', entries }).trim();
}

/** For a link to instructions in the library: the text of a file that could stand in its place. */
export function instructionsBehind(file: string): string | undefined {
  const isLinked =
    statOf(file)?.isSymbolicLink() && existsSync(file) && isInside(realPathOf(libraryFolder()), realPathOf(file));
  return isLinked ? asBlock(withoutBlocks(readPlain(file))) : undefined;
}

/** Throws, with the reason, where the host has no place for it. */
export function spotFor(
  host: Host,
  root: Scope,
  kind: Spot['kind'],
  name: string,
): Pick<Spot, 'file' | 'form' | 'path'> {
  switch (kind) {
    case 'instructions': {
      const file = (host.ownInstructions ?? host.instructions)(root);
      if (file === undefined) throw new Error('it keeps no file of personal instructions');
      // Two hosts' files may be one, by a link of the user's.
      const isOwn =
        !statOf(file)?.isSymbolicLink() || !existsSync(file) || isInside(realPathOf(libraryFolder()), realPathOf(file));
      return { form: 'block', file: isOwn ? file : realPathOf(file) };
    }
    case 'skill':
      return { form: 'folder', file: path.join(realPathOf(host.skills(root)[0]!), name) };
    case 'subagent':
      return { form: 'file', file: path.join(host.subagents.folder(root), name + host.subagents.suffix) };
    case 'mcp':
      return { form: 'entry', file: host.mcp.file(root), path: [host.mcp.key, name] };
  }
}

export function placementOf(resource: Usable, host: Host, selection: Selection, root: Scope): Placement {
  const { kind, name, source } = resource;
  const wantsLink = selection.mode === 'link' && 'isLinkable' in resource && resource.isLinkable;
  const spot = { ...spotFor(host, root, kind, name), kind, name, project: selection.name, root, hosts: [host.id] };
  return { ...spot, source, wantsLink, parts: partsOf(resource, host) };
}

/** Hosts that read one file share one placement. */
export function joined(placements: readonly Placement[]): Placement[] {
  const byKey = new Map<string, Placement>();
  for (const one of placements) {
    const earlier = byKey.get(keyOf(one));
    byKey.set(
      keyOf(one),
      earlier
        ? { ...earlier, hosts: [...earlier.hosts, ...one.hosts], parts: new Map([...one.parts, ...earlier.parts]) }
        : one,
    );
  }
  return [...byKey.values()];
}

function partsOf(resource: Usable, { id, mcp, subagents }: Host): Placement['parts'] {
  if (resource.kind === 'instructions') return textParts(resource.text);
  if (resource.kind === 'skill') return resource.files;
  const own = settingsFor(resource.document, id);
  if (resource.kind === 'mcp') return entryParts({ ...(mcp.spell ?? usualSpelling)(resource.server), ...own });
  const { name, description, document } = resource;
  const fields = { ...(subagents.fields ?? { name }), description, ...own };
  return textParts(
    subagents.suffix === '.toml'
      ? tomlOf({ ...fields, developer_instructions: document.body })
      : markdownOf(fields, document.body),
  );
}
