import * as vscode from 'vscode';
import { label, tooltip } from '../text';
import { Clicks } from './clicks';
import type { Node } from './node';

/** A native tree view over plain nodes. */
export class Tree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Node>;
  private roots: Node[] = [];
  private drawn = '[]';
  private readonly clicks = new Clicks();

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  /** Redraws only for a difference, as a redraw closes the hover that the user is reading. */
  show(nodes: Node[]): void {
    const drawn = JSON.stringify(nodes);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.roots = withUniqueKeys(nodes, '');
    this.changed.fire();
  }

  getChildren(node?: Node): Node[] {
    if (node) return node.children ?? [];
    this.clicks.startDrawing();
    return this.roots;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      id: node.key,
      label: label(node.text),
      description: node.description && label(node.description),
      tooltip: node.tooltip ?? tooltip(node.text),
      iconPath: node.icon,
      resourceUri: node.resource,
      contextValue: node.menu,
      command: node.command && this.clicks.withoutArguments(node.command),
      collapsibleState: node.children?.length ? (node.expanded ? Expanded : Collapsed) : None,
    };
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
    this.clicks.dispose();
  }
}

/** VS Code refuses a tree in which an id repeats. */
function withUniqueKeys(nodes: Node[], parent: string): Node[] {
  const taken = new Set<string>();
  return nodes.map((node) => {
    let key = `${parent}/${node.key ?? label(node.text)}`;
    while (taken.has(key)) key += '+';
    taken.add(key);
    return { ...node, key, children: node.children && withUniqueKeys(node.children, key) };
  });
}
