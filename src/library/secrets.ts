/** Turns the secrets in what enters the library into references to variables, since the library is committed. */
import { secretsIn } from '../model/redact';
import { mapTexts, SECRET_LABEL, type Server } from '../model/server';

/** Some services put the key in the address: a long step of the path, or value of the query, with digits in it. */
const KEY_IN_URL = /(?<=[^/]\/|=)(?=(?:[a-z_-]*\d){3})[\w+=-]{24,}(?=[/?&]|$)/gi;
const SCHEME = /^((?:bearer|basic|token) +)?(.+)$/is;

export class Variables {
  /** Each variable's name, by the secret that it stands for. */
  private readonly names = new Map<string, string>();

  get needed(): string[] {
    return [...new Set(this.names.values())];
  }

  inServer(owner: string, server: Server): Server {
    return mapTexts(server, (text, label, field) => {
      const isLabelled = SECRET_LABEL.test(label) && (field !== 'args' || label.startsWith('-'));
      const [, scheme = '', value = ''] = SCHEME.exec(text) ?? [];
      const stem =
        field === 'env' ? label : `${owner}_${isLabelled && !/^authorization$/i.test(label) ? label : 'token'}`;
      if (isLabelled && value && !/\$\{\w+/.test(value)) return scheme + this.reference(stem, value);
      // A host that cannot fill in a part of a value can still pass on the whole.
      if (field === 'env' && secretsIn(text).length > 0) return this.reference(stem, text);
      const rest = this.inText(stem, text);
      return /^https?:/.test(text) ? rest.replace(KEY_IN_URL, (key) => this.reference(stem, key)) : rest;
    });
  }

  inText(stem: string, text: string): string {
    const secrets = secretsIn(text).sort((a, b) => b.length - a.length);
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, () => this.reference(stem, secret)), text);
  }

  private reference(stem: string, secret: string): string {
    const base = stem
      .replace(/[\W_]+/g, '_')
      .replace(/^(?=\d)/, '_')
      .toUpperCase();
    const key = `${base} ${secret}`;
    let name = this.names.get(key) ?? base;
    for (let n = 2; !this.names.has(key) && this.needed.includes(name); n++) name = `${base}_${n}`;
    this.names.set(key, name);
    return `\${${name}}`;
  }
}
