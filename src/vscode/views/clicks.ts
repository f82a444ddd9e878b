import * as vscode from 'vscode';

let lastNumber = 0;

/**
 * VS Code forgets the arguments of a row's command as soon as a redraw begins, and drops a click that comes before the
 * new rows do. So each row gets a command of its own, which needs no arguments and outlives the next drawing.
 */
export class Clicks implements vscode.Disposable {
  private readonly known = new Map<string, { id: string; registration: vscode.Disposable; drawing: number }>();
  private drawing = 0;

  startDrawing(): void {
    for (const [key, { registration, drawing }] of this.known) {
      if (drawing >= this.drawing - 1) continue;
      registration.dispose();
      this.known.delete(key);
    }
    this.drawing++;
  }

  withoutArguments({ title, command, arguments: given = [] }: vscode.Command): vscode.Command {
    const key = JSON.stringify([command, given]);
    const known = this.known.get(key);
    const id = known?.id ?? `_ctx.click.${++lastNumber}`;
    const registration =
      known?.registration ??
      vscode.commands.registerCommand(id, () => vscode.commands.executeCommand(command, ...given));
    this.known.set(key, { id, registration, drawing: this.drawing });
    return { title, command: id };
  }

  dispose(): void {
    for (const { registration } of this.known.values()) registration.dispose();
  }
}
