/** What the user and the team allow ctx to keep. docs/privacy.md describes the file. */
import * as z from 'zod/mini';

const lines = z.optional(
  z.nullable(z.array(z.string().check(z.minLength(1), z.maxLength(500))).check(z.maxLength(500))),
);

export const POLICY_FILE = z.strictObject({
  exclude: z.optional(z.nullable(z.strictObject({ paths: lines, commands: lines, prompts: z.optional(z.boolean()) }))),
  checks: lines,
});

export type PolicyFile = z.infer<typeof POLICY_FILE>;
