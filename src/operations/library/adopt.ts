/** Brings the agents' own files into the library. They then count as ctx's copies, which the next sync brings in line. */
import * as path from 'node:path';
import * as z from 'zod/mini';
import { isInstalled } from '../../agents/setup/host';
import { hostNamed, HOSTS, hostsNamed } from '../../agents/setup/hosts/table';
import { shown } from '../../agents/setup/report';
import { readSettings, realPathOf, writeSettings } from '../../agents/setup/settings/disk';
import { withEntries } from '../../agents/setup/settings/editor';
import { readBlock } from '../../agents/setup/settings/prose';
import { spotOf } from '../../agents/sync/apply';
import { backUp } from '../../agents/sync/backup';
import { BLOCK, hashesOf, keyOf } from '../../agents/sync/placement';
import { asBlock } from '../../agents/sync/spots';
import { readState, saveState } from '../../agents/sync/state';
import { addFile, addInstructions, addToList, ensureProject, requireLibrary } from '../../library/additions';
import { attempt, describeProblem, type Problem, readPlain } from '../../library/documents';
import { readUserSelection, type Selection } from '../../library/projects';
import { RESOURCE_FOLDERS, sourceOf } from '../../library/resources';
import { Variables } from '../../library/secrets';
import { counted, oneLine } from '../../model/text';
import { statOf } from '../../repo/files';
import { type Find, findsOf, IMPORT_LINE } from '../../workspace/library/finds';
import { withoutBlocks } from '../../workspace/library/placements';
import { names, operation } from '../operation';

export const adoptIntoLibrary = operation(
  { agents: z.optional(names), project: z.optional(z.boolean()), confirm: z.optional(z.boolean()) },
  async ({ checkout }, { agents, project, confirm = false }) => {
    const library = requireLibrary();
    const root = project ? checkout.root : undefined;
    const [variables, state] = [new Variables(), readState()];
    const problems: Problem[] = [];
    const all = (agents ? hostsNamed(agents) : HOSTS).flatMap((host) => findsOf(host, root, variables, problems));
    const isOwn = (find: Find): boolean =>
      find.kind !== 'instructions' && state.written.some((one) => keyOf(one) === keyOf(find));
    const finds = withoutClashes(
      library,
      all.filter((find) => !isOwn(find)),
      problems,
    );

    const backup = confirm && finds.length > 0 ? backUp(finds.map(({ file }) => file)) : undefined;
    if (backup) {
      const selection = root ? ensureProject(library, checkout) : readUserSelection(library);
      for (const find of finds) {
        if (!attempt(problems, find.file, () => takeOver(library, selection, find))) continue;
        // Several hosts read some files, which does not show that the user has them all.
        const used = find.hosts.filter((id) => agents ?? isInstalled(hostNamed(id)));
        const hosts = used.length > 0 ? used : find.hosts.slice(0, 1);
        const written = {
          ...spotOf(find),
          hosts,
          project: selection.name,
          versions: [hashesOf(find.present)],
          backup,
          isOriginal: true,
        };
        state.written = [...state.written.filter((one) => keyOf(one) !== keyOf(find)), written];
        saveState(state);
      }
      for (const [kind, key] of Object.entries(RESOURCE_FOLDERS)) {
        addToList(
          selection,
          key,
          finds.filter((find) => find.kind === kind).map(({ name }) => name),
        );
      }
    }
    const skipped = [...new Set(problems.map((problem) => describeProblem({ ...problem, file: shown(problem.file) })))];
    const changes = finds.map(({ kind, name, file, hosts, keptFor }) => ({ kind, name, file, hosts, keptFor }));
    const needed = variables.needed.filter((name) =>
      finds.some(({ content }) => [...content.values()].join().includes(`\${${name}}`)),
    );
    const lines = [
      changes.length === 0
        ? 'Nothing to adopt.'
        : `${confirm ? 'Adopted' : 'Would adopt'} ${counted(changes.length, 'resource')}:`,
      ...changes.map(
        ({ kind, name, file, keptFor }) =>
          `  ${oneLine(`${kind === name ? kind : `${kind} ${name}`}: ${shown(file)}${keptFor ? ` (for ${keptFor} alone: it has limits or variables that only that host knows)` : ''}`)}`,
      ),
      needed.length > 0 && `Secrets become variables. Set them before you sync: ${needed.join(', ')}.`,
      finds.some(({ kind }) => kind === 'mcp') &&
        'Read mcp/*.toml before you commit: a secret with no telling name or shape stays as it is.',
      finds.filter(({ kind }) => kind === 'instructions').length > 1 &&
        'The instructions are joined in instructions.md. Take out what is meant for one agent only.',
      backup && `The originals are kept in ${shown(backup)}. \`ctx library sync\` hands them to every agent.`,
      ...skipped.map((line) => `Left alone: ${line}`),
    ];
    return { text: lines.filter(Boolean).join('\n'), applied: confirm, changes, variables: needed, backup, problems };
  },
);

/** Hosts that read one file give one find. Of different things under one name, the first comes in. */
function withoutClashes(library: string, finds: readonly Find[], problems: Problem[]): Find[] {
  const kept: Find[] = [];
  for (const find of finds) {
    const { kind, name, file } = find;
    const same = kept.find((other) => keyOf(other) === keyOf(find));
    const namesake = kept.find((other) => other.kind === kind && other.name.toLowerCase() === name.toLowerCase());
    if (same) same.hosts.push(...find.hosts);
    else if (kind === 'instructions') kept.push(find);
    else if (statOf(sourceOf(library, kind, name)))
      problems.push({ file, reason: `the library has a ${kind} ${name} already` });
    else if (namesake && namesake.gist !== find.gist)
      problems.push({ file, reason: `its ${name} differs from that in ${shown(namesake.file)}` });
    // A second host's own settings would be lost if its copy were replaced, so that copy stays the user's.
    else if (!namesake || [...find.content.values()].join() === [...namesake.content.values()].join()) kept.push(find);
  }
  return kept;
}

function takeOver(library: string, selection: Selection, { kind, name, file, content, present }: Find): true {
  if (kind !== 'instructions') {
    for (const [part, bytes] of content) {
      const isProgram = part && (statOf(path.join(file, part))?.mode ?? 0) & 0o100;
      addFile(path.join(sourceOf(library, kind, name), part), bytes, isProgram ? 0o777 : 0o666);
    }
    return true;
  }
  const ofInit = readBlock(readSettings(file) ?? '', 'ctx');
  const imports =
    withoutBlocks(readPlain(file))
      .match(IMPORT_LINE)
      ?.map((line) => `${line.trim()}\n\n`)
      .join('') ?? '';
  addInstructions(selection.folder, String(content.get('')));
  // The text stays where it is, now as the library's block, or the agent would be told everything twice.
  const earlier = readBlock(readSettings(file) ?? '', BLOCK);
  present.set('', Buffer.from([earlier, present.get('')].filter(Boolean).join('\n\n')));
  const entries = ofInit === undefined ? [] : [{ kind: 'block' as const, name: 'ctx', text: ofInit }];
  writeSettings(
    realPathOf(file),
    imports + withEntries(asBlock(String(present.get(''))), { file, format: 'markdown', entries }),
  );
  return true;
}
