import * as vscode from 'vscode';

const SCHEME = 'ctx';
/** Has no grammar. package.json gives it wrapped lines, and none of the furniture of a code editor. */
const LANGUAGE = 'ctx-page';

/** Read-only editors for reports and stored text. They are plain text, so nothing in them renders or asks to be saved. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly texts = new Map<string, string>();
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
  );

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? 'This page is from an earlier window. Open it again from the Ctx sidebar.';
  }

  async show(title: string, text: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title}` });
    this.texts.set(uri.path, `${text.trimEnd()}\n`);
    this.changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, LANGUAGE));
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
