import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';

export interface TaskCommand {
  command: string;
  cwd: string;
}

/** What a task runs, as one would type it. A task that an extension runs by itself has no command. */
export function taskCommand(task: vscode.Task): TaskCommand | undefined {
  const { execution, scope } = task;
  const folder = (typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
  if (!folder || !(execution instanceof vscode.ShellExecution || execution instanceof vscode.ProcessExecution)) {
    return undefined;
  }
  const expand = (text: string): string => text.replace(/\$\{workspace(?:Folder|Root)\}/g, () => folder);
  const word = (part: string | vscode.ShellQuotedString): string => {
    const text = expand(typeof part === 'string' ? part : part.value);
    return /^[^\s"']+$/.test(text) ? text : `"${text.replaceAll('"', '\\"')}"`;
  };
  const program = execution instanceof vscode.ProcessExecution ? execution.process : execution.command;
  const line = execution instanceof vscode.ShellExecution ? execution.commandLine : undefined;
  const command = line ? expand(line) : [program ?? '', ...(execution.args ?? [])].map(word).join(' ');
  const cwd = expand(execution.options?.cwd ?? folder);
  return { command, cwd: isAbsolute(cwd) ? cwd : join(folder, cwd) };
}
