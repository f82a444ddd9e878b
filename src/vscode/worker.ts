/** The worker thread. sql.js is synchronous, so the core runs here and never on the extension host's thread. */
import { realpathSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { CtxError, messageOf } from '../model/errors';
import { perform } from '../operations/table';
import { callTool, DESTRUCTIVE, resolveCall } from '../operations/tools';
import { watchMemory } from '../operations/watch';
import { Workspace } from '../operations/workspace';
import { findCheckout } from '../repo/checkout';
import { answerSetup } from './agents/requests';
import { type Call, type Location, type Reply, type ToolPlan, type WorkerSetup, type WorkspaceCall } from './protocol';

const setup = workerData as WorkerSetup;
const opened = new Map<string, { workspace: Workspace; stopWatching(): void }>();

parentPort?.on('message', async ({ id, ...call }: Call & { id: number }) => {
  try {
    post({ kind: 'result', id, value: await answer(call) });
  } catch (error) {
    const message = messageOf(error);
    if (error instanceof CtxError) post({ kind: 'error', id, code: error.code, message, remedy: error.remedy });
    else post({ kind: 'bug', id, message, stack: (error as Error | undefined)?.stack ?? message });
  }
});

function answer(call: Call): unknown {
  switch (call.kind) {
    case 'locate':
      return { root: findCheckout(call.folder).root, realFolder: realpathSync.native(call.folder) } satisfies Location;
    case 'perform':
      return perform(call.name, workspaceFor(call), call.input, call.caller);
    case 'planTool': {
      const { operation } = resolveCall(call.name, call.input);
      return { operation, isDestructive: DESTRUCTIVE.includes(operation) } satisfies ToolPlan;
    }
    case 'callTool':
      return callTool(call.name, workspaceFor(call), call.input, call.caller);
    case 'setup':
      return answerSetup(call.request);
    case 'close':
      return close(call.folder);
    case 'shutdown':
      return Promise.all([...opened.keys()].map(close));
  }
}

function workspaceFor({ folder, mapMode, credentials }: WorkspaceCall): Workspace {
  return Object.assign(workspaceOf(folder), { mapMode, credentials });
}

function workspaceOf(folder: string): Workspace {
  const known = opened.get(folder)?.workspace;
  // `git init` gives a plain folder another journal.
  if (known && (known.checkout.git || !findCheckout(folder).git)) return known;
  void close(folder);
  const workspace = Workspace.open(folder, setup);
  const announce = (): void => post({ kind: 'changed', folder });
  opened.set(folder, { workspace, stopWatching: watchMemory(workspace, announce) });
  // Whatever happened while nothing was watching.
  announce();
  return workspace;
}

async function close(folder: string): Promise<void> {
  const entry = opened.get(folder);
  opened.delete(folder);
  entry?.stopWatching();
  await entry?.workspace.inTurn(async () => entry.workspace.close());
}

function post(reply: Reply): void {
  parentPort?.postMessage(reply);
}
