/** Every operation, by name. The command line, the language-model tools and the editor all call through here. */
import { explain } from '../model/errors';
import { counted } from '../model/text';
import { readSharing } from '../store/sharing';
import { showAudit } from './audit-log';
import { checkpoint } from './checkpoint';
import { completeTask, releaseTask } from './claims';
import { doctor } from './doctor';
import { editMemory, editTask } from './edit';
import { exportMemory } from './export';
import { finalize } from './finalize';
import { acceptHandoff, addHandoff, discardHandoff, listHandoffs } from './handoff';
import { restoreHandoff } from './handoff-restore';
import { editHandoff, handoffFile, reviewHandoff } from './handoff-review';
import { importMemory } from './import/import';
import { adoptIntoLibrary } from './library/adopt';
import { addProjectToLibrary, initLibrary } from './library/init';
import { libraryStatus } from './library/status';
import { syncLibrary } from './library/sync';
import { map } from './map';
import { endInterrupted } from './interrupted';
import { addMemories, addMemory } from './memory-add';
import { clearMemory, forgetMemory } from './memory-forget';
import { maintainMemory } from './memory-maintain';
import { listMemories, searchMemories, showMemory } from './memory-read';
import { pinMemory, retireMemory } from './memory-revise';
import { listNotes, why } from './notes';
import { captureGit, captureRun, captureSaves, observe } from './observe';
import { type Operation, parseInput } from './operation';
import { overview } from './overview';
import { pause, unpause } from './pause';
import { policy } from './policy';
import { preview } from './preview';
import { promoteMemory } from './promote';
import { resume } from './resume';
import { stats } from './stats';
import { awaitNews } from './team/follow';
import { shareKey } from './team/keys';
import { acceptShared, rejectShared, reviewShared } from './team/review';
import { shareOff, shareOn, shareStatus } from './team/share';
import { sync } from './team/sync';
import { keepUp } from './upkeep';
import type { Caller, Workspace } from './workspace';

export const OPERATIONS = {
  resume,
  checkpoint,
  finalize,
  map,
  'memory.add': addMemory,
  'memory.addMany': addMemories,
  'memory.search': searchMemories,
  'memory.list': listMemories,
  'memory.show': showMemory,
  'memory.retire': retireMemory,
  'memory.pin': pinMemory,
  'memory.forget': forgetMemory,
  'memory.maintain': maintainMemory,
  'memory.clear': clearMemory,
  'handoff.add': addHandoff,
  'handoff.list': listHandoffs,
  'handoff.accept': acceptHandoff,
  'handoff.discard': discardHandoff,
  'handoff.review': reviewHandoff,
  'handoff.file': handoffFile,
  'handoff.edit': editHandoff,
  'handoff.restore': restoreHandoff,
  'memory.edit': editMemory,
  'task.edit': editTask,
  notes: listNotes,
  why,
  preview,
  stats,
  import: importMemory,
  export: exportMemory,
  'handoff.release': releaseTask,
  'handoff.complete': completeTask,
  pause,
  unpause,
  policy,
  audit: showAudit,
  'share.on': shareOn,
  'share.off': shareOff,
  'share.status': shareStatus,
  'share.key': shareKey,
  'share.review': reviewShared,
  'share.accept': acceptShared,
  'share.reject': rejectShared,
  'share.awaitNews': awaitNews,
  sync,
  'memory.promote': promoteMemory,
  'library.init': initLibrary,
  'library.project': addProjectToLibrary,
  'library.status': libraryStatus,
  'library.sync': syncLibrary,
  'library.adopt': adoptIntoLibrary,
  doctor,
  overview,
  observe,
  'capture.run': captureRun,
  'capture.saves': captureSaves,
  'capture.git': captureGit,
  'capture.interrupted': endInterrupted,
};

export type OperationName = keyof typeof OPERATIONS;
export type ResultOf<N extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[N]['run']>> & {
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
  const operation = OPERATIONS[name] as Operation;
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
