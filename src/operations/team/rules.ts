import { CtxError } from '../../model/errors';
import type { Policy } from '../../store/policy';
import { KEY_VARIABLE, type TeamKey } from '../../team/keyring';

/** Throws unless every policy can be read and is met. Nothing leaves the machine before this has passed. */
export function assertMayShare(policy: Policy, keys: readonly TeamKey[]): void {
  const invalid = policy.sources.find(({ problem }) => problem)?.problem;
  if (invalid) throw new CtxError('refused', invalid, 'Nothing is shared until it is corrected.');
  if (policy.encryptionRequiredBy === undefined || keys.length > 0) return;
  throw new CtxError(
    'refused',
    `${policy.encryptionRequiredBy} requires encryption, and this clone has no team key.`,
    `Get it from a member for \`ctx share key add\` or ${KEY_VARIABLE}, or make the first with \`ctx share key new\`.`,
  );
}
