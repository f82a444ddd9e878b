import { Worker } from 'node:worker_threads';
import * as vscode from 'vscode';
import { CtxError } from '../model/errors';
import type { Call, Reply, WorkerSetup } from './protocol';

/** VS Code gives a closing extension about five seconds. */
const CLOSE_MS = 3000;

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The extension host's end of the worker thread. The thread starts at the first call, and again after a crash. */
export class Core {
  private readonly changed = new vscode.EventEmitter<string>();
  /** Fires with a folder whose journal, pause switch or Git HEAD has changed, by whichever process. */
  readonly onDidChange = this.changed.event;
  private readonly pending = new Map<number, Pending>();
  private worker: Worker | undefined;
  private lastId = 0;
  private closed = false;

  constructor(
    private readonly script: string,
    private readonly setup: WorkerSetup,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  send<Answer>(call: Call): Promise<Answer> {
    if (this.closed)
      return Promise.reject(new CtxError('refused', 'This window is closing.', 'Try again in an open window.'));
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      (this.worker ??= this.start()).postMessage({ id, ...call });
      this.pending.set(id, { resolve: (value) => resolve(value as Answer), reject });
    });
  }

  /** Lets the calls in flight finish and saves the databases. The journal already has everything acknowledged. */
  async close(): Promise<void> {
    const worker = this.worker;
    const saved = worker && this.send({ kind: 'shutdown' });
    this.closed = true;
    const limit = setTimeout(() => void worker?.terminate(), CLOSE_MS);
    await saved?.catch((error: Error) => this.log.warn(`The databases were not saved: ${error.message}`));
    clearTimeout(limit);
    await worker?.terminate();
    this.changed.dispose();
  }

  private start(): Worker {
    const worker = new Worker(this.script, { workerData: this.setup });
    worker.on('message', (reply: Reply) => this.receive(reply));
    worker.on('error', (error) => this.log.error('The worker thread crashed.', error));
    worker.on('exit', () => {
      this.worker = undefined;
      const error = new CtxError(
        'storage',
        'The Ctx worker stopped before it answered, so this call may not have been saved.',
        'Try again: it restarts by itself. "Ctx: Show Log" has the cause.',
      );
      for (const call of this.pending.values()) call.reject(error);
      this.pending.clear();
    });
    return worker;
  }

  private receive(reply: Reply): void {
    if (reply.kind === 'changed') return this.changed.fire(reply.folder);
    const call = this.pending.get(reply.id);
    this.pending.delete(reply.id);
    if (reply.kind === 'result') return call?.resolve(reply.value);
    if (reply.kind === 'error') return call?.reject(new CtxError(reply.code, reply.message, reply.remedy));
    this.log.error(reply.stack);
    call?.reject(new Error(`${reply.message} ("Ctx: Show Log" has the details.)`));
  }
}
