import * as z from 'zod/mini';
import { TIERS } from '../../continuity/capsule/fit';
import { choice } from '../../model/choice';
import { LIMITS } from '../../model/limits';
import { serveCapsule } from '../../workspace/capsule/serve';
import { anyText, name, operation, wholeNumber } from '../operation';

const INPUT = {
  task: z.optional(anyText),
  tier: z.optional(choice(TIERS)),
  budget: z.optional(wholeNumber(LIMITS.budget.min, LIMITS.budget.max)),
  /** An earlier capsule's revision, or `last`. */
  since: z.optional(name),
  /** Only looks: no session starts. */
  preview: z.optional(z.boolean()),
};

export const resume = operation(INPUT, serveCapsule);
