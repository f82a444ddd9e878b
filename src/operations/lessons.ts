import { newId } from '../model/ids';
import { create, type LessonKind } from '../model/items';
import type { Draft } from '../model/record';
import { unique } from '../model/text';
import { hashFiles } from '../repo/tree';
import type { Workspace } from './workspace';

export interface LessonInput {
  kind?: LessonKind;
  text: string;
  reason?: string;
  files?: string[];
  tags?: string[];
}

/** Files of the surrounding work that are kept with a lesson: enough to tell whether that work has landed. */
const EDITS_KEPT = 10;

/** Decisions, constraints and notes, each anchored to its files as they are now. */
export async function draftLessons(
  workspace: Workspace,
  inputs: readonly LessonInput[],
  amid: Record<string, string>,
): Promise<(Draft & { id: string })[]> {
  const paths = new Map(
    unique(inputs.flatMap((input) => input.files ?? [])).map((file) => [file, workspace.pathOf(file, 'files')]),
  );
  const blobs = await hashFiles(workspace.checkout, unique(paths.values()));
  const edits = Object.entries(amid).slice(0, EDITS_KEPT);
  return inputs.map(({ kind = 'note', text, reason, files: named, tags }) => {
    const files = named && unique(named.map((file) => paths.get(file)!));
    return create(kind, newId(), {
      text,
      reason,
      files,
      tags: tags && unique(tags.map((tag) => tag.toLowerCase().replace(/^#/, ''))),
      anchors: files && Object.fromEntries(files.map((file) => [file, blobs[file] ?? ''])),
      edits: edits.length > 0 ? Object.fromEntries(edits) : undefined,
    });
  });
}
