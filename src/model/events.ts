/** Raw evidence: the shape of each kind of event. */
import * as z from 'zod/mini';
import { FAILURE_READING, STEP } from './items';
import type { Author, EventKind, Place } from './record';

const maybeText = z.optional(z.string());
const texts = z._default(z.array(z.string()), () => []);

/** The working tree at the event. Its changed files are in the record's detail. */
const tree = z.optional(z.object({ digest: maybeText, head: maybeText }));

const contract = z.object({
  firstAction: z.string(),
  editScope: z.array(z.string()),
  testCommand: z.nullable(z.string()),
  finalizeCommand: z.string(),
  expectedFirstFiles: z.array(z.string()),
  strength: z.enum(['weak', 'moderate', 'strong']),
  testFolder: z._default(z.string(), '.'),
  /** Where the test command comes from. Only `inferred` has never been seen to run here. */
  testSource: z.nullable(z.enum(['failure', 'strategy', 'observed', 'inferred'])),
});

export const EVENT_SHAPES = {
  start: z.object({
    tree,
    /** What was asked for, and the Work State that it was taken to continue. */
    request: maybeText,
    /** Set when the request is a prompt, which is raw evidence and stays out of durable records. */
    isPrompt: z.optional(z.boolean()),
    task: maybeText,
    contract: z.optional(contract),
    /** The draft handoffs that were served as the work to continue. */
    drafts: z.optional(z.array(z.string())),
    tokens: z.optional(z.number()),
    /** Set when the key is one that ctx made up rather than a host's. */
    issued: z.optional(z.boolean()),
  }),
  /** A session that ended may go on under its key, unless it was finalized or the end is final. */
  end: z.object({ tree, summary: maybeText, session: maybeText, isFinal: z.optional(z.boolean()) }),
  run: z.object({
    tree,
    command: z.string(),
    folder: z.string(),
    exitCode: z.nullable(z.number()),
    durationMs: z.optional(z.number()),
    outcome: z.enum(['pass', 'fail', 'unknown']),
    failure: z._default(z.nullable(FAILURE_READING), null),
    steps: z.array(STEP),
    /** Who saw it: a terminal, a task, a hook, `ctx run`. */
    source: z.string(),
    /** The watcher's own id for the call, by which one that arrives twice is known. */
    call: maybeText,
  }),
  /** With a tree and no paths, it is a look at what has been edited by any means. */
  edit: z.object({ paths: texts, tree }),
  read: z.object({ paths: texts }),
  prompt: z.object({ text: z.string() }),
  git: z.object({ tree, subject: maybeText }),
  /** What a session has been told: a hash of each line, by the line's key. */
  served: z.object({ revision: maybeText, lines: z.record(z.string(), z.string()), reset: z.optional(z.boolean()) }),
} satisfies Record<EventKind, unknown>;

export const EVENT_DETAIL = z.object({
  changed: z.optional(z.record(z.string(), z.string())),
  excluded: z.optional(z.array(z.string())),
  output: maybeText,
});

export type Contract = z.infer<typeof contract>;
export type EventBody<K extends EventKind> = z.infer<(typeof EVENT_SHAPES)[K]>;
export type EventDetail = z.infer<typeof EVENT_DETAIL>;
export type Event<K extends EventKind = EventKind> = {
  [P in K]: { id: string; kind: P; time: number; by: Author; where: Place; body: EventBody<P> };
}[K];

/** A working tree, told by its commit and by how it differs from that commit. */
export interface TreeState {
  /** A hash of all content, which committing does not change. Unknown where the tree could not be read. */
  digest?: string;
  head?: string;
  /** Path to blob id. An empty id is a deleted file. */
  changed: Record<string, string>;
  /** What stands for the changed files that are excluded: a secret file's name, or the user's own pattern. */
  excluded?: string[];
}
