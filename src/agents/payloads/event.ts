/** The events that every host's payloads are turned into. */

export type AgentEvent =
  | { kind: 'start'; prompt?: string; isAfterCompaction?: boolean }
  | { kind: 'prompt'; text: string }
  | ShellEvent
  | { kind: 'read' | 'edit'; paths: string[] }
  /** The host is about to drop most of the conversation, and the capsule with it. */
  | { kind: 'compact' }
  /** The agent has answered, and waits for the next prompt. */
  | { kind: 'rest' }
  | { kind: 'end' }
  /** A known event that holds nothing to record. */
  | { kind: 'other' };

export interface ShellEvent {
  kind: 'run';
  /** Absent in the late result of a command that was left running in `shell`. */
  command?: string;
  output: string;
  /** Null where the host does not reveal it. */
  exitCode: number | null;
  folder?: string;
  durationMs?: number;
  shell?: string;
  isRunning?: boolean;
}

export interface Hook {
  session: string | undefined;
  folder: string | undefined;
  /** The host's id or time for this very event. */
  call?: string;
  event: AgentEvent;
  /** Wraps text so that it reaches the model. Absent where the host takes none at this event. */
  answer?: (text: string) => string;
}

export type Payload = Record<string, unknown>;

/** Undefined for an event that the host is not known to send. */
export type Adapter = (event: string, payload: Payload) => Hook | undefined;
