import { oneLine } from '../../model/text';
import { operation } from '../operation';

export const pause = operation({}, async (workspace) => {
  await workspace.withWritableJournal((journal) => journal.setPaused(true));
  return {
    paused: true,
    text: `Paused in ${oneLine(workspace.checkout.name)}: nothing is captured or given to agents until \`ctx unpause\`.`,
  };
});

export const unpause = operation({}, async (workspace) => {
  for (const journal of [workspace.journal, workspace.standIn]) if (journal?.isPaused()) journal.setPaused(false);
  return { paused: false, text: `Capturing in ${oneLine(workspace.checkout.name)}.` };
});
