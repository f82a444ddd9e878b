import type * as vscode from 'vscode';
import { command } from '../problems';
import type { Project } from '../project';
import type { Services } from '../services';
import type { Target } from '../views/node';

/** A command about a whole project: the one of the row that it was called on, else the one that the user picks. */
export function projectCommand(
  { projects }: Services,
  id: string,
  action: (project: Project) => Promise<unknown>,
): vscode.Disposable {
  return command(id, async (target?: Target) => {
    const project = await projects.pick(target?.root);
    if (!project) return;
    await action(project);
    await projects.refresh(project);
  });
}
