/** Every operation, by name. The command line, the language-model tools and the editor all call through here. */
import { explain } from '../model/errors';
import { counted } from '../model/text';
import { readSharing } from '../store/sharing';
import { type Operation, parseInput } from './operation';
import { keepUp } from './upkeep/upkeep';
import type { Caller, Workspace } from './workspace';

/** Each is loaded when it is called, so that a short process pays only for its own. */
export const OPERATIONS = {
  resume: async () => (await import('./resume/resume')).resume,
  checkpoint: async () => (await import('./work/checkpoint')).checkpoint,
  finalize: async () => (await import('./work/finalize')).finalize,
  map: async () => (await import('./map/map')).map,
  'memory.add': async () => (await import('./memory/add')).addMemory,
  'memory.addMany': async () => (await import('./memory/add')).addMemories,
  'memory.search': async () => (await import('./memory/read')).searchMemories,
  'memory.list': async () => (await import('./memory/read')).listMemories,
  'memory.show': async () => (await import('./memory/read')).showMemory,
  'memory.retire': async () => (await import('./memory/revise')).retireMemory,
  'memory.pin': async () => (await import('./memory/revise')).pinMemory,
  'memory.forget': async () => (await import('./memory/forget')).forgetMemory,
  'memory.maintain': async () => (await import('./memory/maintain')).maintainMemory,
  'memory.clear': async () => (await import('./memory/forget')).clearMemory,
  'memory.edit': async () => (await import('./memory/edit')).editMemory,
  'memory.promote': async () => (await import('./memory/promote')).promoteMemory,
  'handoff.add': async () => (await import('./handoff/handoff')).addHandoff,
  'handoff.list': async () => (await import('./handoff/handoff')).listHandoffs,
  'handoff.accept': async () => (await import('./handoff/handoff')).acceptHandoff,
  'handoff.discard': async () => (await import('./handoff/handoff')).discardHandoff,
  'handoff.review': async () => (await import('./handoff/review')).reviewHandoff,
  'handoff.file': async () => (await import('./handoff/review')).handoffFile,
  'handoff.edit': async () => (await import('./handoff/review')).editHandoff,
  'handoff.restore': async () => (await import('./handoff/restore')).restoreHandoff,
  'handoff.release': async () => (await import('./work/claims')).releaseTask,
  'handoff.complete': async () => (await import('./work/claims')).completeTask,
  'task.edit': async () => (await import('./memory/edit')).editTask,
  notes: async () => (await import('./memory/code-notes')).listNotes,
  why: async () => (await import('./memory/code-notes')).why,
  preview: async () => (await import('./resume/preview')).preview,
  stats: async () => (await import('./stats')).stats,
  overview: async () => (await import('./overview')).overview,
  import: async () => (await import('./import/import')).importMemory,
  export: async () => (await import('./memory/export')).exportMemory,
  pause: async () => (await import('./capture/pause')).pause,
  unpause: async () => (await import('./capture/pause')).unpause,
  policy: async () => (await import('./setup/policy')).policy,
  audit: async () => (await import('./upkeep/audit-log')).showAudit,
  doctor: async () => (await import('./setup/doctor')).doctor,
  'share.on': async () => (await import('./team/share')).shareOn,
  'share.off': async () => (await import('./team/share')).shareOff,
  'share.status': async () => (await import('./team/share')).shareStatus,
  'share.key': async () => (await import('./team/keys')).shareKey,
  'share.review': async () => (await import('./team/review')).reviewShared,
  'share.accept': async () => (await import('./team/review')).acceptShared,
  'share.reject': async () => (await import('./team/review')).rejectShared,
  'share.awaitNews': async () => (await import('./team/follow')).awaitNews,
  sync: async () => (await import('./team/sync')).sync,
  'library.init': async () => (await import('./library/init')).initLibrary,
  'library.project': async () => (await import('./library/init')).addProjectToLibrary,
  'library.status': async () => (await import('./library/status')).libraryStatus,
  'library.sync': async () => (await import('./library/sync')).syncLibrary,
  'library.adopt': async () => (await import('./library/adopt')).adoptIntoLibrary,
  observe: async () => (await import('./capture/observe')).observe,
  'capture.run': async () => (await import('./capture/observe')).captureRun,
  'capture.saves': async () => (await import('./capture/observe')).captureSaves,
  'capture.git': async () => (await import('./capture/observe')).captureGit,
  'capture.interrupted': async () => (await import('./handoff/interrupted')).endInterrupted,
};

export type OperationName = keyof typeof OPERATIONS;
export type ResultOf<N extends OperationName> = Awaited<
  ReturnType<Awaited<ReturnType<(typeof OPERATIONS)[N]>>['run']>
> & {
  /** What went wrong beside the call without failing it. */
  warnings: string[];
};

const ENDS_SESSION: OperationName[] = ['finalize', 'handoff.complete'];

export async function perform<N extends OperationName>(
  name: N,
  workspace: Workspace,
  input: unknown,
  caller: Caller,
): Promise<ResultOf<N>> {
  const operation = (await OPERATIONS[name]()) as Operation;
  const parsed = parseInput(operation.input, input);
  const early = operation.isSlow ? await operation.run(workspace, parsed, caller) : undefined;
  const answer = await workspace.inTurn(async () => {
    const result = early ?? (await operation.run(workspace, parsed, caller));
    // A diagnosis changes nothing unless it is asked to.
    if (name !== 'doctor' || parsed.fix) await keepUp(workspace);
    return { ...result, warnings: workspace.takeWarnings() } as ResultOf<N>;
  });
  if (!ENDS_SESSION.includes(name) || !readSharing(workspace.journal).auto) return answer;
  // The session is saved, so a sync that fails is only a warning.
  return perform('sync', workspace, {}, caller).then(
    ({ sent, warnings }) => ({
      ...answer,
      text: sent > 0 ? `${answer.text}\nShared ${counted(sent, 'record')}.` : answer.text,
      warnings: [...answer.warnings, ...warnings],
    }),
    (error: unknown) => ({ ...answer, warnings: [...answer.warnings, `Not shared yet: ${explain(error)}`] }),
  );
}
