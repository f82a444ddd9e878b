import * as path from 'node:path';
import * as vscode from 'vscode';
import { ago } from '../../model/text';
import type { Project } from '../project';
import { tooltip } from '../text';

/** What a command acts on. A node is one, since VS Code passes the node to the commands of its menu. */
export interface Target {
  root: string;
  item?: string;
}

/** One row. Its text is given raw, and made safe in one place when it is drawn. */
export interface Node extends Partial<Target> {
  /** Tells it from its siblings across refreshes, which keeps it selected and expanded. Defaults to its text. */
  key?: string;
  text: string;
  description?: string;
  tooltip?: string;
  icon?: vscode.ThemeIcon;
  resource?: vscode.Uri;
  /** The `viewItem` that package.json's menus test. */
  menu?: string;
  command?: vscode.Command;
  children?: Node[];
  expanded?: boolean;
}

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

export function age(time: string): string {
  return ago(Date.parse(time), Date.now());
}

/** "Next: cover empty status", or no row when there is no text. */
export function fact(name: string, text: string, iconName: string, note?: string): Node[] {
  if (!text) return [];
  const line = name ? `${name}: ${text}` : text;
  return [{ text: line, description: note, tooltip: tooltip(line, note), icon: icon(iconName) }];
}

export function fileNode(project: Project, file: string, line?: number | null): Node {
  const folder = path.posix.dirname(file);
  return {
    key: file,
    text: `${path.posix.basename(file)}${line ? `:${line}` : ''}`,
    description: folder === '.' ? undefined : folder,
    tooltip: tooltip(file),
    icon: vscode.ThemeIcon.File,
    resource: project.uriOf(file),
    command: { title: 'Open File', command: 'ctx.openFile', arguments: [project.root, file, line] },
  };
}

/** A few files stand in the open; many would bury the rows around them. */
const LOOSE_FILES = 5;

export function fileNodes(project: Project, files: readonly string[]): Node[] {
  const children = files.map((file) => fileNode(project, file));
  if (files.length <= LOOSE_FILES) return children;
  return [{ text: 'Files', description: String(files.length), icon: icon('files'), children }];
}

/** The parts of a row that stands for a stored item, which a click reads in full. */
export function itemNode({ root }: Project, item: string): Pick<Node, 'key' | 'root' | 'item' | 'command'> {
  return { key: item, root, item, command: { title: 'Read', command: 'ctx.showItem', arguments: [{ root, item }] } };
}

/** Says so when a page of the overview leaves rows out. */
export function moreNode(count: number, listCommand: string): Node[] {
  return count > 0 ? fact('', `${count} more`, 'ellipsis', listCommand) : [];
}
