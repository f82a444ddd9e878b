/** Durable things: the shape that the records of each kind fold into. */
import * as z from 'zod/mini';
import { CLAIMS, type LESSON_KINDS, TASK_STATUSES } from './kinds';
import type { Origin } from './origin';
import type { Author, Draft, Place } from './record';

const text = z._default(z.string(), '');
const texts = z._default(z.array(z.string()), () => []);
const count = z._default(z.number(), 0);
const flag = z._default(z.boolean(), false);
const maybeText = z.optional(z.string());
/** Path to blob id. An empty id is a deleted file. */
const blobs = z._default(z.record(z.string(), z.string()), () => ({}));

const place = z.optional(z.looseObject({ checkout: z.string(), branch: maybeText, commit: maybeText }));

const MEMORY_STATES = ['active', 'resolved', 'superseded', 'stale', 'contradicted'] as const;

const verification = z._default(z.enum(['verified', 'unverified', 'contradicted']), 'unverified');
const verdict = z.enum(['followed', 'partial', 'violated', 'not_evaluated']);
const finding = z.looseObject({ verdict, detail: z.string() });
const commandResults = z._default(
  z.array(z.looseObject({ command: z.string(), outcome: z.enum(['pass', 'fail', 'unknown']), runs: z.number() })),
  () => [],
);

export const STEP = z.looseObject({
  tool: z.string(),
  key: z.string(),
  folder: z.string(),
  check: z.optional(z.enum(['test', 'build', 'type', 'lint'])),
  targets: z.array(z.string()),
  filters: z.array(z.string()),
  role: z.enum(['look', 'setup', 'work']),
});

export const FAILURE_READING = z.looseObject({
  fingerprint: z.string(),
  tool: z.string(),
  kind: z.enum(['test', 'build', 'type', 'lint', 'runtime', 'environment']),
  message: z.string(),
  file: z._default(z.nullable(z.string()), null),
  line: z._default(z.nullable(z.number()), null),
  tests: texts,
});

const steps = z._default(z.array(STEP), () => []);

/** Each uncommitted file with the commit that it differed from, and what was changed too but is excluded. */
const snapshot = z._default(
  z.looseObject({
    files: z.record(z.string(), z.looseObject({ blob: z.string(), commit: maybeText })),
    excluded: texts,
  }),
  () => ({ files: {}, excluded: [] }),
);

const memory = {
  state: z._default(z.enum(MEMORY_STATES), 'active'),
  pinned: flag,
  /** Why it was retired, and what took its place. */
  retiredBecause: maybeText,
  supersededBy: maybeText,
};

const lesson = z.looseObject({
  ...memory,
  text: z.string(),
  reason: text,
  files: texts,
  tags: texts,
  /** The scope of the note that took its place. */
  promotedTo: maybeText,
  /** For a Markdown note, where it is kept. */
  noteFile: maybeText,
  /** The content of `files` when it was written. */
  anchors: blobs,
  /** The definitions in them that it is about, each with a hash of its text. */
  symbols: z._default(
    z.array(z.looseObject({ path: z.string(), name: z.string(), container: maybeText, hash: z.string() })),
    () => [],
  ),
  /** The lines that it is about, with a hash of each and of `lead` lines before them. */
  range: z.optional(
    z.looseObject({
      path: z.string(),
      start: z.number(),
      end: z.number(),
      lead: z.number(),
      lines: z.array(z.string()),
    }),
  ),
  /** The uncommitted work that it was written amid, by which its landing on another branch is told. */
  edits: blobs,
});

/** What lay between two runs. */
const change = { files: texts, commands: texts, diff: text };

export const ITEM_SHAPES = {
  task: z.looseObject({
    ...memory,
    title: z.string(),
    status: z._default(z.enum(TASK_STATUSES), 'active'),
    hypothesis: text,
    discarded: texts,
    files: texts,
    next: text,
    /** When `next` was set. A pending handoff that is newer has the last word. */
    nextAt: count,
    risks: texts,
    /** Said to be verified, or not, by whoever wrote the checkpoint. */
    verified: texts,
    unverified: texts,
    /** Found wanting by ctx itself at a finalize. */
    gaps: z._default(z.array(z.looseObject({ kind: z.string(), text: z.string(), steps })), () => []),
    gapsAt: count,
    edits: blobs,
    snapshot,
    /** Where it was last worked on, which is where it loads. */
    place,
  }),
  handoff: z.looseObject({
    state: z._default(z.enum(['pending', 'accepted', 'discarded', 'superseded']), 'pending'),
    /** Put together from evidence, for a session that never finalized. */
    draft: flag,
    /** Whether a person has rewritten its summary. */
    isEdited: flag,
    snapshot,
    /** The event whose prompt stands in for a title while it is kept. */
    intent: maybeText,
    /** Set when it is for whoever reviews the branch, rather than for the next session. */
    to: maybeText,
    task: maybeText,
    title: text,
    summary: text,
    next: text,
    files: texts,
    commands: commandResults,
    failures: texts,
    claim: z.optional(z.enum(CLAIMS)),
    verification,
    /** What the verification rests on. */
    basis: text,
    session: maybeText,
    edits: blobs,
  }),
  summary: z.looseObject({
    ...memory,
    task: maybeText,
    title: text,
    text: z.string(),
    next: text,
    claim: z.enum(CLAIMS),
    verification,
    basis: text,
    /** The working tree that the verification holds for. */
    digest: maybeText,
    files: texts,
    /** Named by the caller, though no change to them was seen. */
    claimedFiles: texts,
    commands: commandResults,
    compliance: z._default(z.looseObject({ verdict, findings: z.record(z.string(), finding) }), () => ({
      verdict: 'not_evaluated' as const,
      findings: {},
    })),
    /** Absent where no first file was suggested, or nothing was edited. */
    editedFirstFile: z.optional(z.boolean()),
    gaps: texts,
    decisions: texts,
    failures: texts,
    handoff: maybeText,
    session: maybeText,
    /** A hash of what the caller said, by which a repeated finalize is known. */
    request: text,
  }),
  failure: z.looseObject({
    ...memory,
    reading: FAILURE_READING,
    command: text,
    folder: z._default(z.string(), '.'),
    steps,
    count,
    /** How often it came back after being resolved. */
    returns: count,
    /** The latest run that showed it, and the one that opened its present spell. */
    lastRun: text,
    firstRun: text,
    lastPlace: place,
    /** The run that last resolved it. */
    passedRun: text,
    flaky: flag,
    attempts: z._default(z.array(z.looseObject(change)), () => []),
    fix: z.optional(z.looseObject({ ...change, workedInstead: maybeText, passed: text, at: text, edits: blobs })),
  }),
  strategy: z.looseObject({
    ...memory,
    area: z.string(),
    taskKind: z.string(),
    entryFiles: texts,
    command: z.string(),
    folder: z._default(z.string(), '.'),
    steps,
    durationMs: z.optional(z.number()),
    /** The tasks that it worked for. */
    tasks: texts,
    successes: count,
  }),
  decision: lesson,
  constraint: lesson,
  note: lesson,
};

export type ItemKind = keyof typeof ITEM_SHAPES;
export const ITEM_KINDS = Object.keys(ITEM_SHAPES) as ItemKind[];
export type LessonKind = (typeof LESSON_KINDS)[number];
export type Claim = (typeof CLAIMS)[number];
export type Verification = z.infer<typeof verification>;
export type Verdict = z.infer<typeof verdict>;
export type CommandResult = z.infer<typeof commandResults>[number];

/** Unknown fields are kept at run time, but left out of the types so that a misspelt one does not compile. */
type Known<T> = { [P in keyof T as string extends P ? never : P]: T[P] };
export type Data<K extends ItemKind> = Known<z.infer<(typeof ITEM_SHAPES)[K]>>;

export type Item<K extends ItemKind = ItemKind> = {
  [P in K]: {
    id: string;
    kind: P;
    created: number;
    updated: number;
    by: Author;
    where: Place;
    /** The records that nothing follows yet. A change names them as its predecessors. */
    heads: string[];
    /** Where it was found, when it began elsewhere; and where changes to an item of this machine were found. */
    origin?: Origin;
    amendedBy?: Origin;
    data: Data<P>;
  };
}[K];

export type Lesson = Item<LessonKind>;
export type Changes<K extends ItemKind> = { [P in keyof Data<K>]?: Data<K>[P] | null };

export function isItemKind(kind: string): kind is ItemKind {
  return Object.hasOwn(ITEM_SHAPES, kind);
}

export function create<K extends ItemKind>(kind: K, id: string, body: Changes<K>): Draft & { id: string } {
  return { id, kind, body };
}

export function revise<K extends ItemKind>(
  item: { id: string; kind: K; heads: string[] },
  body: Changes<K>,
  add?: Changes<K>,
): Draft {
  return { kind: item.kind, of: item.id, after: item.heads, body, add };
}
