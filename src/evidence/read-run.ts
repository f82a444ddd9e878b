import { createHash } from 'node:crypto';
import { redactEchoes } from '../model/redact';
import type { RunReading } from '../model/run';
import { readCommand } from './command';
import { OutputBuffer } from './output-buffer';
import { renderTerminal } from './terminal';

export interface RawRun {
  command: string;
  cwd: string;
  root: string;
  exitCode: number | null | undefined;
  output: string;
}

export function readRun(run: RawRun): RunReading & { excerpt: string } {
  const steps = readCommand(run.command, run.cwd, run.root);
  if (!run.exitCode) return { outcome: run.exitCode === 0 ? 'pass' : 'unknown', failure: null, steps, excerpt: '' };
  const buffer = new OutputBuffer();
  buffer.write(run.output);
  const excerpt = redactEchoes(renderTerminal(buffer.text()), run.command).trim().slice(-4000);
  const message = excerpt.split('\n').find((line) => /error|fail/i.test(line)) ?? `exited with code ${run.exitCode}`;
  const fingerprint = createHash('sha256').update(message).digest('hex').slice(0, 16);
  const tool = steps.at(-1)?.tool ?? 'shell';
  const kind = steps.at(-1)?.check ?? 'runtime';
  const failure = { fingerprint, tool, kind, message, file: null, line: null, tests: [] } as RunReading['failure'];
  return { outcome: 'fail', failure, steps, excerpt };
}
