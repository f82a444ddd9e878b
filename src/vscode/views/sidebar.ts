import * as vscode from 'vscode';
import { counted } from '../../model/text';
import type { Overview } from '../../operations/overview';
import type { Project } from '../project';
import type { Services } from '../services';
import { label } from '../text';
import { failureNodes } from './failures';
import { handoffNodes } from './handoffs';
import { icon, type Node } from './node';
import { Tree } from './tree';
import { workStateNodes } from './work-state';

type Nodes = (project: Project, overview: Overview) => Node[];

export function showSidebar({ projects, problems }: Services): vscode.Disposable {
  const workState = new Tree('ctx.workState');
  const failures = new Tree('ctx.failures');
  const handoffs = new Tree('ctx.handoffs');

  function draw(): void {
    const { all } = projects;
    workState.show(byProject(all, workStateNodes));
    failures.show(byProject(all, failureNodes));
    handoffs.show(byProject(all, handoffNodes));

    const total = (name: keyof Overview['totals']): number =>
      all.reduce((sum, { overview }) => sum + (overview?.totals[name] ?? 0), 0);
    const pending = total('pendingHandoffs');
    workState.view.description = all.length === 1 ? label(placeOf(all[0]?.overview)) : undefined;
    failures.view.description = total('openFailures') > 0 ? `${total('openFailures')} open` : undefined;
    handoffs.view.badge = { value: pending, tooltip: `${counted(pending, 'handoff')} to review` };

    // The welcome views and the menus in package.json depend on these.
    const isLoaded = all.some(({ overview }) => overview);
    const isCapturing = all.some(({ overview }) => overview && !overview.paused);
    const state = isCapturing ? 'capturing' : isLoaded ? 'paused' : problems.current.size > 0 ? 'failed' : 'loading';
    void vscode.commands.executeCommand('setContext', 'ctx.state', state);
    void vscode.commands.executeCommand(
      'setContext',
      'ctx.anyPaused',
      all.some(({ overview }) => overview?.paused),
    );
  }

  draw();
  const listener = projects.onDidChange(() => problems.guard('Drawing the sidebar', draw));
  return vscode.Disposable.from(listener, workState, failures, handoffs);
}

/** Several projects each get a heading, unless they have nothing to show. */
function byProject(all: readonly Project[], nodesOf: Nodes): Node[] {
  return all.flatMap((project) => {
    const { overview, root, name } = project;
    const children = overview ? nodesOf(project, overview) : [];
    if (all.length === 1 || children.length === 0) return children;
    return {
      key: root,
      root,
      text: name,
      description: placeOf(overview),
      icon: icon('repo'),
      children,
      expanded: true,
    };
  });
}

function placeOf(overview: Overview | undefined): string {
  return [overview?.branch, overview?.paused && 'paused'].filter(Boolean).join(' · ');
}
