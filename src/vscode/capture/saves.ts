import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Services } from '../services';

/** Save All and auto-save come in bursts, and each batch is one write to the journal. */
const BATCH_MS = 500;

export function captureSaves({ projects, problems }: Services): vscode.Disposable {
  const batches = new Map<Project, Set<string>>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    for (const [project, paths] of batches) {
      void problems.guard('Capturing saves', () => project.send('capture.saves', { paths: [...paths] }));
    }
    batches.clear();
  }

  function add(uri: vscode.Uri): void {
    const project = projects.capturing('saves', uri);
    if (!project) return;
    batches.set(project, (batches.get(project) ?? new Set<string>()).add(uri.fsPath));
    timer ??= setTimeout(flush, BATCH_MS);
  }

  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(({ uri }) => add(uri)),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => add(uri)),
    // A finalize or a pause must find the saves that came before it.
    projects.onWillAct(flush),
    { dispose: flush },
  );
}
