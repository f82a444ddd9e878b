import { oneLine } from '../../model/text';
import { noteEndOfPause, noteUnseen, unseenIn } from '../../workspace/capture/unseen';
import { withWritableJournal } from '../../workspace/write';
import { operation } from '../operation';

export const pause = operation({}, async (call) => {
  const wasPaused = call.workspace.isPaused();
  await withWritableJournal(call, (journal) => journal.setPaused(true));
  if (!wasPaused) noteUnseen(call.workspace, { ...unseenIn(call.workspace), before: (await call.tree()).changed });
  return {
    paused: true,
    text: `Paused in ${oneLine(call.checkout.name)}: nothing is captured or given to agents until \`ctx unpause\`.`,
  };
});

export const unpause = operation({}, async (call) => {
  if (call.workspace.isPaused()) noteEndOfPause(call.workspace, (await call.tree()).changed);
  for (const journal of [call.journal, call.workspace.standIn]) if (journal?.isPaused()) journal.setPaused(false);
  return { paused: false, text: `Capturing in ${oneLine(call.checkout.name)}.` };
});
