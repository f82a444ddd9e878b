import type * as vscode from 'vscode';
import type { Services } from '../services';

/** The worker reports every move of HEAD among its changes, and the operation records only a real one. */
export function captureGit({ core, projects, problems }: Services): vscode.Disposable {
  return core.onDidChange((folder) => {
    const changed = projects.containing(folder);
    const project = changed && projects.capturing('git', changed.folder);
    if (project) void problems.guard('Capturing Git state', () => project.send('capture.git'));
  });
}
