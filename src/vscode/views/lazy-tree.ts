import * as vscode from 'vscode';
import { oneAtATime } from '../one-at-a-time';
import type { Project } from '../project';
import type { Services } from '../services';
import { byProject, type Node } from './node';
import { Tree } from './tree';

/** A view that asks the worker for rows of its own, and only while it can be seen. */
export class LazyTree implements vscode.Disposable {
  private readonly tree: Tree;
  private readonly listeners: vscode.Disposable;
  readonly view: vscode.TreeView<Node>;
  readonly redraw: () => Promise<void>;

  /** The context key `<id>.isRead` lets the welcome view tell "empty" from "not read yet". */
  constructor(
    id: string,
    name: string,
    { projects, problems }: Services,
    nodesOf: (project: Project) => Promise<Node[]>,
    /** `one` is for a view that is the same through any project. */
    among: 'each' | 'one' = 'each',
  ) {
    this.tree = new Tree(id);
    this.view = this.tree.view;
    const draw = async (): Promise<void> => {
      const all = among === 'each' ? projects.all : projects.active ? [projects.active] : projects.all.slice(0, 1);
      const loaded = all.filter(({ overview }) => overview);
      const nodes = new Map(await Promise.all(loaded.map(async (each) => [each, await nodesOf(each)] as const)));
      this.tree.show(byProject(all, (project) => nodes.get(project) ?? []));
      await vscode.commands.executeCommand('setContext', `${id}.isRead`, loaded.length > 0);
    };
    this.redraw = oneAtATime(async () => {
      if (this.view.visible) await problems.guard(`Reading ${name}`, draw);
    });
    this.listeners = vscode.Disposable.from(
      projects.onDidChange(this.redraw),
      this.view.onDidChangeVisibility(this.redraw),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.tree.dispose();
  }
}
