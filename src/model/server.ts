/** An MCP server, in terms that no host owns. Any text in it may name a variable as `${NAME}`. */
export interface Server {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  /** For a `url`. The default is streamable HTTP. */
  transport?: 'sse';
}

/** The names that are left out are Cursor's own, and stand for no variable of the environment. */
export const VARIABLE = /\$\{(?!workspaceFolder|userHome|pathSeparator)(\w+)\}/g;
/** A value under such a name is a secret, whatever it looks like. */
export const SECRET_LABEL =
  /(token|secret|passw(or)?d|passphrase|credentials?|authorization|auth|cookie|(^|[-_]|api)key|[-_]pat|pwd|(^|[-_])pass)$/i;

/** `change` is told the name of the variable or header that a text is the value of, or the argument before it. */
export function mapTexts(server: Server, change: (text: string, name: string, field: keyof Server) => string): Server {
  const { command, args, env, url, headers, transport } = server;
  const table = (field: 'env' | 'headers', values: Record<string, string> | undefined): typeof values =>
    values && Object.fromEntries(Object.entries(values).map(([name, text]) => [name, change(text, name, field)]));
  const mapped = {
    command: command && change(command, '', 'command'),
    args: args?.map((text, index) => change(text, args[index - 1] ?? '', 'args')),
    env: table('env', env),
    url: url && change(url, '', 'url'),
    headers: table('headers', headers),
    transport,
  };
  return Object.fromEntries(Object.entries(mapped).filter(([, value]) => value !== undefined));
}
