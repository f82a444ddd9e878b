import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { command } from '../problems';
import type { Project } from '../project';
import type { Services } from '../services';
import { setting } from '../settings';
import { FINALIZE_EXAMPLE, finalizeFromText } from './finalize';
import { projectCommand } from './project-command';

const WALKTHROUGHS_LOAD_MS = 700;

/** The loop by hand. Nothing here needs chat, which some editors lack. */
export function registerSessionCommands(services: Services, { extension }: vscode.ExtensionContext): vscode.Disposable {
  const { projects, documents } = services;
  const inProject = (id: string, action: (project: Project) => Promise<unknown>): vscode.Disposable =>
    projectCommand(services, id, action);

  return vscode.Disposable.from(
    inProject('ctx.startTask', startTask),
    inProject('ctx.resume', async (project) => {
      const { text, warnings } = await project.perform('resume', { budget: setting('resume.budget', project.folder) });
      await documents.show('Capsule', [text, ...warnings].join('\n\n'));
    }),
    inProject('ctx.finalize', async (project) => {
      const text = await vscode.window.showInputBox({
        title: 'Finalize Session',
        prompt: 'What was done, and what is next? Leave it empty to save what was captured.',
        placeHolder: FINALIZE_EXAMPLE,
        ignoreFocusOut: true,
      });
      if (text === undefined) return;
      const saved = await finalizeFromText(project, text);
      await documents.show('Session saved', [saved.text, ...saved.warnings].join('\n\n'));
    }),
    inProject('ctx.editPolicy', async (project) => {
      const { file } = await project.perform('policy', { create: true });
      await vscode.window.showTextDocument(vscode.Uri.file(file));
    }),
    inProject('ctx.pause', (project) => project.perform('pause')),
    inProject('ctx.unpause', (project) => project.perform('unpause')),
    command('ctx.openWalkthrough', () => openWalkthrough(`${extension.id}#ctx.start`)),
    command('ctx.refresh', () => projects.reload()),
  );
}

async function startTask(project: Project): Promise<void> {
  const task = await vscode.window.showInputBox({
    title: 'Start a Task',
    prompt: 'What are you working on?',
    ignoreFocusOut: true,
  });
  if (task?.trim()) await project.perform('checkpoint', { task });
}

/** VS Code may load extensions' walkthroughs only when the first is asked for, and then shows one of its own instead. */
async function openWalkthrough(id: string): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
  await sleep(WALKTHROUGHS_LOAD_MS);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
}
