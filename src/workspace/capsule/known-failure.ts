import { describeAttempts, describeFix, failureIdOf } from '../../continuity/failures';
import { shortId } from '../../model/ids';
import { markOfOrigin } from '../../model/origin';
import { oneLine } from '../../model/text';
import type { Call } from '../call';
import { catchUp } from '../catch-up/catch-up';

/** What is known of a failure that has just been recorded: what fixed it and what did not. Empty for a new one. */
export async function adviceOn(call: Call, fingerprint: string): Promise<string> {
  const { items } = (await catchUp(call)).store;
  const id = failureIdOf(fingerprint, (candidate) => items.isForgotten(candidate));
  const failure = items.get(id, 'failure');
  const known = failure ? [describeFix(failure), describeAttempts(failure)].filter(Boolean) : [];
  if (!failure || known.length === 0) return '';
  const diff = failure.data.fix?.diff ? ` \`ctx memory show ${shortId(id)}\` has the diff.` : '';
  const mark = markOfOrigin(failure) && ` (${markOfOrigin(failure)})`;
  return oneLine(
    `Known failure [${shortId(id)}], seen ${failure.data.count} times${mark}. ${known.join('. ')}.${diff}`,
  );
}
