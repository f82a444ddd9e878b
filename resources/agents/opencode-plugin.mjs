// Written by `ctx init`, and removed by `ctx cleanup`. It passes OpenCode's events to ctx, and never fails one.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const HOME = process.env.CTX_HOME || resolve(homedir(), '.ctx');
const TIMEOUT_MS = 20_000;

/** Windows starts a .cmd file only through a shell, so there this does what the launcher would. */
function launcher() {
  if (process.platform !== 'win32') return { command: join(HOME, 'bin', 'ctx'), args: [] };
  const { build, runtimes } = JSON.parse(readFileSync(join(HOME, 'app', 'launcher.json'), 'utf8'));
  const script = join(HOME, 'app', `${build.version}-${build.builtAt}`, 'dist', 'ctx.js');
  const env = { ...process.env, CTX_HOME: HOME, ELECTRON_RUN_AS_NODE: '1' };
  return { command: runtimes[0].path, args: [script], env };
}

function ask(event, payload) {
  return new Promise((answer) => {
    const input = JSON.stringify(payload);
    const { command, args, env } = launcher();
    const options = { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true };
    const child = spawn(command, [...args, 'hook', 'opencode', event], options);
    const timer = setTimeout(() => {
      child.kill();
      answer('');
    }, TIMEOUT_MS);
    let text = '';
    const finish = () => {
      clearTimeout(timer);
      answer(text.trim());
    };
    child.on('error', finish).on('close', finish);
    child.stdout.setEncoding('utf8').on('data', (chunk) => (text += chunk));
    child.stdin.on('error', () => undefined).end(input);
  });
}

export const CtxPlugin = async (context) => {
  const cwd = context?.directory ?? process.cwd();
  const relay = (event, use) => (input, output) =>
    ask(event, { input, output, cwd })
      .then((text) => void (text && use?.(output, `\n\n${text}`)))
      .catch(() => undefined);
  /** By session: its latest text, and the id of the message that summarises it. */
  const [words, summaries] = [new Map(), new Map()];
  return {
    'chat.message': relay('chat.message', (output, text) => {
      const part = output.parts.findLast(({ type }) => type === 'text');
      if (part) part.text += text;
    }),
    'tool.execute.after': relay('tool.execute.after', (output, text) => {
      if (typeof output.output === 'string') output.output += text;
    }),
    'experimental.session.compacting': relay('experimental.session.compacting'),
    'experimental.text.complete': async (input, output) => {
      const field = input?.messageID && summaries.get(input.sessionID) === input.messageID ? 'summary' : 'answer';
      words.set(input?.sessionID, { ...words.get(input?.sessionID), [field]: output?.text });
    },
    'shell.env': async (input, output) => {
      if (input?.sessionID && output?.env) output.env.OPENCODE_SESSION_ID = input.sessionID;
    },
    event: async (input) => {
      const { type, properties } = input?.event ?? {};
      const { info, sessionID = info?.id } = properties ?? {};
      if (type === 'message.updated' && info?.summary === true) summaries.set(info.sessionID, info.id);
      if (type === 'session.created' && info?.parentID) await relay('event')(input);
      if (type !== 'session.idle' && type !== 'session.deleted') return;
      const said = words.get(sessionID);
      for (const kept of [words, summaries]) kept.delete(sessionID);
      await relay('event')(input, said);
    },
  };
};
