import { libraryFolder } from '../library/location';
import { noteFoldersOf } from '../library/notes';
import type { Workspace } from './workspace';

/** Calls back when anything that a view of this workspace shows may have changed. Returns the way to stop. */
export function watchMemory(workspace: Workspace, onChange: () => void): () => void {
  return workspace.watch(onChange, [libraryFolder(), ...noteFoldersOf(workspace.checkout).map(({ folder }) => folder)]);
}
