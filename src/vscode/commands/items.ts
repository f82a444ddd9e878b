import * as vscode from 'vscode';
import { CtxError } from '../../model/errors';
import { shortId } from '../../model/ids';
import { command } from '../problems';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { Services } from '../services';
import { label, notice } from '../text';
import type { Target } from '../views/node';

/** What can be done to one row of the sidebar, or through a button in chat. */
export function registerItemCommands({ projects, documents }: Services): vscode.Disposable {
  const onItem = (id: string, action: (project: Project, item: string) => Promise<unknown>): vscode.Disposable =>
    command(id, async (given?: Target) => {
      // Of these, the Command Palette offers only the handoff commands.
      const target = given?.item ? given : await pickHandoff(projects);
      if (target?.item) await action(await projects.named(target.root), target.item);
    });

  return vscode.Disposable.from(
    onItem('ctx.showItem', async (project, id) => {
      const { item, text } = await project.perform('memory.show', { id });
      await documents.show(`${item.kind.replace(/^./, (first) => first.toUpperCase())} ${shortId(item.id)}`, text);
    }),
    onItem('ctx.acceptHandoff', (project, id) => project.perform('handoff.accept', { id })),
    onItem('ctx.discardHandoff', discardHandoff),
    onItem('ctx.retireItem', (project, id) => project.perform('memory.retire', { id })),
    command('ctx.openFile', async (root: string, file: string, line?: number) =>
      openFile(await projects.named(root), file, line),
    ),
  );
}

async function pickHandoff(projects: Projects): Promise<Target | undefined> {
  const items = (await projects.available()).flatMap(({ root, name, overview }) =>
    (overview?.handoffs ?? [])
      .filter(({ isLive }) => !isLive)
      .map(({ id, text, next }) => ({
        label: label(text),
        description: label(name),
        detail: label(next),
        root,
        item: id,
      })),
  );
  return vscode.window.showQuickPick(items, {
    placeHolder: items.length > 0 ? 'Which handoff?' : 'No handoff is pending',
  });
}

async function discardHandoff(project: Project, id: string): Promise<void> {
  const { headline } = await project.perform('memory.show', { id });
  const detail = `${notice(headline)}\n\nThe next session will not be told of it.`;
  const answer = await vscode.window.showWarningMessage('Discard this handoff?', { modal: true, detail }, 'Discard');
  if (answer) await project.perform('handoff.discard', { id });
}

async function openFile(project: Project, file: string, line?: number): Promise<void> {
  const uri = project.uriOf(file);
  const stat = uri && (await vscode.workspace.fs.stat(uri).then(undefined, () => undefined));
  if (!stat) {
    throw new CtxError(
      'not-found',
      `${file} is not in ${project.name}.`,
      'It may have moved, or be on another branch.',
    );
  }
  if (stat.type & vscode.FileType.Directory) return vscode.commands.executeCommand('revealInExplorer', uri);
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', uri, { selection, preview: true });
}
