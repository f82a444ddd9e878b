import { oneLine } from '../../model/text';
import { withWritableJournal } from '../../workspace/write';
import { operation } from '../operation';

export const pause = operation({}, async (call) => {
  await withWritableJournal(call, (journal) => journal.setPaused(true));
  return {
    paused: true,
    text: `Paused in ${oneLine(call.checkout.name)}: nothing is captured or given to agents until \`ctx unpause\`.`,
  };
});

export const unpause = operation({}, async (call) => {
  for (const journal of [call.journal, call.workspace.standIn]) if (journal?.isPaused()) journal.setPaused(false);
  return { paused: false, text: `Capturing in ${oneLine(call.checkout.name)}.` };
});
