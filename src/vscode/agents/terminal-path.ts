import * as path from 'node:path';
import * as vscode from 'vscode';
import type { Services } from '../services';

/** Brings the launcher up to this build and this editor, and gives new terminals the `ctx` command. */
export function provideCommand({ core, problems }: Services, context: vscode.ExtensionContext): vscode.Disposable {
  void problems.guard('Installing the ctx command', async () => {
    const folder = (await core.call('setup', { action: 'launcher' })) as string;
    const variables = context.environmentVariableCollection;
    variables.description = 'Adds the `ctx` command.';
    // Last, so that a ctx of the user's own comes first. A login shell may reset the PATH, hence the second time.
    const when = { applyAtProcessCreation: true, applyAtShellIntegration: true };
    variables.append('PATH', path.delimiter + folder, when);
  });
  // The editor keeps the variables between windows, so that restored terminals have them, and drops them on uninstall.
  return vscode.Disposable.from();
}
