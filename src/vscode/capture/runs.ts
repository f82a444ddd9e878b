import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Services } from '../services';
import { collectOutput, TRAILING_OUTPUT_MS } from './shell-output';
import { taskCommand } from './task-command';

interface Run {
  command: string;
  cwd: string;
  exitCode: number;
  output: string;
  durationMs: number;
}

interface StartedCommand {
  at: number;
  cwd: vscode.Uri;
  output(): Promise<string>;
}

interface StartedTask {
  at: number;
  processId: number;
  /** Settles with what the task's terminal saw, when it has shell integration. */
  seen: Promise<Partial<Run>>;
}

/**
 * Terminal commands and tasks. The task API has the exit code but no output. A task's terminal has the output, but
 * may report its own banner as the command line. The process id ties the two into one run.
 */
export class RunCapture implements vscode.Disposable {
  private readonly commands = new WeakMap<vscode.TerminalShellExecution, StartedCommand>();
  private readonly tasks = new WeakMap<vscode.TaskExecution, StartedTask>();
  private readonly taskProcesses = new Map<number, (seen: Partial<Run>) => void>();
  private readonly taskTerminals = new WeakSet<vscode.Terminal>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly services: Services) {
    const { problems } = services;
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidStartTerminalShellExecution((event) => this.startCommand(event)),
      vscode.window.onDidEndTerminalShellExecution((event) =>
        problems.guard('Capturing terminal commands', () => this.endCommand(event)),
      ),
      vscode.tasks.onDidStartTaskProcess((event) => this.startTask(event)),
      vscode.tasks.onDidEndTaskProcess((event) => problems.guard('Capturing tasks', () => this.endTask(event))),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private startCommand({ execution, shellIntegration }: vscode.TerminalShellExecutionStartEvent): void {
    const cwd = execution.cwd ?? shellIntegration.cwd;
    // A command that starts during a pause stays private, even when it ends after it.
    if (!cwd || this.services.projects.containing(cwd.fsPath)?.overview?.paused) return;
    this.commands.set(execution, { at: Date.now(), cwd, output: collectOutput(execution) });
  }

  private async endCommand({ execution, terminal, exitCode }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    const started = this.commands.get(execution);
    if (!started) return;
    const durationMs = Date.now() - started.at;
    const [processId, output] = await Promise.all([terminal.processId, started.output()]);
    const { value: command, confidence } = execution.commandLine;
    const cwd = started.cwd.fsPath;

    const giveToTask = processId === undefined ? undefined : this.taskProcesses.get(processId);
    if (giveToTask) this.taskTerminals.add(terminal);
    if (this.taskTerminals.has(terminal)) {
      const exact = confidence === vscode.TerminalShellExecutionCommandLineConfidence.High;
      return giveToTask?.(exact ? { command, output } : { output });
    }
    if (exitCode !== undefined) await this.record('terminal', { command, cwd, exitCode, output, durationMs });
  }

  private startTask({ execution, processId }: vscode.TaskProcessStartEvent): void {
    const seen = new Promise<Partial<Run>>((resolve) => this.taskProcesses.set(processId, resolve));
    this.tasks.set(execution, { at: Date.now(), processId, seen });
  }

  private async endTask({ execution, exitCode }: vscode.TaskProcessEndEvent): Promise<void> {
    const started = this.tasks.get(execution);
    if (!started) return;
    const durationMs = Date.now() - started.at;
    const seen = await Promise.race([started.seen, sleep(2 * TRAILING_OUTPUT_MS, {})]);
    this.taskProcesses.delete(started.processId);
    const declared = taskCommand(execution.task);
    // A watcher's exit says nothing about the code, and a task that was stopped has no exit code.
    if (!declared || execution.task.isBackground || exitCode === undefined) return;
    await this.record('task', { ...declared, output: '', ...seen, exitCode, durationMs });
  }

  private async record(source: 'terminal' | 'task', run: Run): Promise<void> {
    if (!run.command.trim()) return;
    const project = this.services.projects.capturing(source === 'task' ? 'tasks' : source, vscode.Uri.file(run.cwd));
    await project?.send('capture.run', { ...run, source });
  }
}
