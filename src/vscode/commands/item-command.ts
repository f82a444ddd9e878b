import * as vscode from 'vscode';
import { command } from '../problems';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { Target } from '../views/node';

export type ItemAction = (project: Project, id: string, target: Target) => Promise<unknown>;

/**
 * Registers commands that act on one item: a row, a note in the code, or a button's target. `pick` finds the item when
 * the command comes from the Command Palette.
 */
export function itemCommands(
  projects: Projects,
  actions: Record<string, ItemAction>,
  pick?: () => Promise<Target | undefined>,
): vscode.Disposable {
  const commands = Object.entries(actions).map(([id, action]) =>
    command(id, async (given?: Target) => {
      const target = given?.item ? given : await pick?.();
      if (!target?.item) return;
      const project = await projects.named(target.root);
      await action(project, target.item, target);
      await projects.refresh(project);
    }),
  );
  return vscode.Disposable.from(...commands);
}
