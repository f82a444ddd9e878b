/** The messages between the extension host and the worker thread that runs the core. */
import type { ErrorCode } from '../model/errors';
import type { OperationName } from '../operations/table';
import type { Caller, MapMode } from '../operations/workspace';
import type { Credentials } from '../team/redis-connection';
import type { SetupRequest } from './agents/requests';

export interface WorkerSetup {
  databaseFolder: string | undefined;
}

/** Carries all that the window has set, so that a thread which replaces a crashed one needs no history. */
export interface WorkspaceCall {
  folder: string;
  input: unknown;
  caller: Caller;
  mapMode: MapMode;
  credentials: Credentials | undefined;
}

export type Call =
  | { kind: 'locate'; folder: string }
  | ({ kind: 'perform'; name: OperationName } & WorkspaceCall)
  | { kind: 'planTool'; name: string; input: unknown }
  | ({ kind: 'callTool'; name: string } & WorkspaceCall)
  | { kind: 'setup'; request: SetupRequest }
  | { kind: 'close'; folder: string }
  | { kind: 'shutdown' };

/** The answer to `locate`. Both paths have their links resolved. */
export interface Location {
  root: string;
  realFolder: string;
}

/** The answer to `planTool`. */
export interface ToolPlan {
  operation: OperationName;
  isDestructive: boolean;
}

export type Reply =
  | { kind: 'changed'; folder: string }
  | { kind: 'result'; id: number; value: unknown }
  | { kind: 'error'; id: number; code: ErrorCode; message: string; remedy: string }
  | { kind: 'bug'; id: number; message: string; stack: string };
