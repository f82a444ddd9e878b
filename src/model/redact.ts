import {
  KEY_BEGIN,
  KEY_END,
  MARK_OF_SECRET,
  MARK_OF_TOKEN,
  ORDINARY_WORD,
  PLACEHOLDER,
  SECRET_NAME,
  SECRET_PLACES,
  TOKEN,
} from './secret-patterns';

export const REDACTED = '[redacted]';

/** Removing one secret can uncover a neighbour that was glued to it; real text settles in one pass. */
const MOST_PASSES = 8;
/** Enough for a 16,384-bit RSA key. An END marker further away belongs to something else. */
const LONGEST_KEY = 16_000;
/** A shorter value would match ordinary words wherever it is looked for bare. */
const SHORTEST_ECHO = 6;
/** Each echoed value costs a pass over the text. */
const MOST_ECHOES = 50;

const VALUE =
  /\\"([^"\\\n]{0,4096})|"((?:[^"\\\n]|\\.){0,4096})|'([^'\n]{0,4096})|`([^`\n]{0,4096})|([^\s"'`]{1,4096})/y;
const KEY_BODY =
  /(?:(?:\s|\\[nr]|["'>-]){1,40}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version):[^\n\\]*)){0,400}/y;

type Span = [start: number, end: number];

/** Replaces every secret with `[redacted]`, in linear time. Redacting the result changes nothing. */
export function redact(text: string): string {
  let result = text;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const spans = secretSpans(result);
    if (spans.length === 0) break;
    let kept = '';
    let position = 0;
    for (const [start, end] of spans) {
      if (start >= position) kept += result.slice(position, start) + REDACTED;
      position = Math.max(position, end);
    }
    result = kept + result.slice(position);
  }
  return result;
}

/** The distinct secret values in a text. */
export function secretsIn(text: string): string[] {
  return [...new Set(secretSpans(text).map(([start, end]) => text.slice(start, end)))];
}

/** Redacts `text`, and also the secrets of `source` wherever `text` repeats them without their name. */
export function redactEchoes(text: string, source: string): string {
  const echoes = secretsIn(source)
    .filter((secret) => secret.length >= SHORTEST_ECHO && !REDACTED.includes(secret))
    .slice(0, MOST_ECHOES)
    .sort((a, b) => b.length - a.length);
  return echoes.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), redact(text));
}

function secretSpans(written: string): Span[] {
  // A written-out line break parts words as a real one does. Both forms are two characters long.
  const text = written.replace(/\\[nrt](?=[A-Za-z-]{3,40}[:=] ?\S|Bearer )/g, ' \n');
  const tokens = (MARK_OF_TOKEN.test(text) ? matchesOf(TOKEN, text) : []).map((match): Span => [
    match.index,
    match.index + match[0].length,
  ]);
  if (!MARK_OF_SECRET.test(text)) return tokens;
  return [...tokens, ...privateKeys(text), ...placedSecrets(text), ...namedSecrets(text)].sort((a, b) => a[0] - b[0]);
}

/** Unlike `matchAll`, does not copy the pattern, which would be most of the cost on short text. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

function privateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const markers = [...matchesOf(KEY_BEGIN, text), ...matchesOf(KEY_END, text)].sort((a, b) => a.index - b.index);
  const spans: Span[] = [];
  let position = 0;
  markers.forEach((marker, index) => {
    if (marker.index < position) return;
    const next = markers[index + 1];
    const markerEnd = marker.index + marker[0].length;
    let span: Span;
    if (marker[0].includes('END')) {
      span = [startOfKeyBody(text, position, marker.index), markerEnd];
    } else if (next?.[0].includes('END') && next.index - markerEnd < LONGEST_KEY) {
      span = [marker.index, next.index + next[0].length];
    } else {
      KEY_BODY.lastIndex = markerEnd;
      const bodyEnd = markerEnd + (KEY_BODY.exec(text)?.[0].length ?? 0);
      const stump = /^\s{1,2}[A-Za-z0-9+/=]{1,15}$/.exec(text.slice(bodyEnd, bodyEnd + 18))?.[0] ?? '';
      span = [marker.index, bodyEnd + stump.length];
    }
    spans.push(span);
    position = span[1];
  });
  return spans;
}

/** Walks back from an END marker whose BEGIN was cut off, over the lines that hold only base64. */
function startOfKeyBody(text: string, floor: number, marker: number): number {
  const lines = text.slice(Math.max(floor, marker - LONGEST_KEY), marker).split(/(?<=\n|\\n)/);
  const lastOther = lines.findLastIndex((line) => !/^[-A-Za-z0-9+/=]*$/.test(line.replace(/\\n$/, '').trim()));
  return marker - lines.slice(lastOther + 1).join('').length;
}

function placedSecrets(text: string): Span[] {
  return SECRET_PLACES.flatMap((pattern) =>
    matchesOf(pattern, text).flatMap((match): Span[] => {
      const written = match.findLast((group) => group !== undefined) ?? '';
      const quote = /^["']/.test(written) ? 1 : 0;
      const end = match.index + match[0].length;
      const span: Span = [end - written.length + quote, end - quote];
      return PLACEHOLDER.test(text.slice(...span)) ? [] : [span];
    }),
  );
}

function namedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  let position = 0;
  for (const match of matchesOf(SECRET_NAME, text)) {
    if (match.index < position) continue;
    const [whole, word = '', sign = ''] = match;
    VALUE.lastIndex = match.index + whole.length;
    const found = VALUE.exec(text);
    const before = text.slice(Math.max(0, match.index - 40), match.index);
    const prefix = /(?<![\w.-])[\w.-]*$/.exec(before)?.[0] ?? '';
    if (!found || !namesSecret(prefix, word, before)) continue;
    const written = found.findLast((group) => group !== undefined) ?? '';
    const start = found.index + found[0].length - written.length;
    const quoted = found[5] === undefined;
    const value = quoted ? written : bareValue(written, before);
    if (value === '' || PLACEHOLDER.test(value)) continue;
    const after = text.slice(start + value.length, start + value.length + 2);
    const assignment = { prefix, word, sign, value, after };
    if (quoted ? isQuotedSecret(assignment) : isBareSecret(assignment)) {
      spans.push([start, start + value.length]);
      position = start + value.length;
    }
  }
  return spans;
}

interface Assignment {
  /** The name is `prefix + word`: `DB_` and `PASSWORD`. */
  prefix: string;
  word: string;
  /** `=` or `:`, with the spaces around it. */
  sign: string;
  value: string;
  after: string;
}

function namesSecret(prefix: string, word: string, before: string): boolean {
  if (/unexpected $/i.test(before)) return false;
  if (/^pwd$/i.test(word)) return word !== 'PWD' || prefix.endsWith('_') || before.endsWith(';');
  if (/^pass$/i.test(word)) return /[_.-]$/.test(prefix) || (word === 'Pass' && prefix !== '');
  return true;
}

/** Takes off what belongs to the surrounding URL, command or code. */
function bareValue(written: string, before: string): string {
  const inQuery = /[?&][\w.-]*$/.test(before);
  let end = written.search(inQuery ? /[&#]/ : /&&|;(?:\w{1,30}=|$)|\\n/);
  if (end < 0) end = written.length;
  while (end > 0 && ',;)}\\'.includes(written.charAt(end - 1))) end--;
  return written.slice(0, end);
}

/** Lexers have tokens and settings have an `auth` mode, so those names alone prove little. */
function isVague({ prefix, word }: Assignment): boolean {
  return (
    /^auth$/i.test(word) || (/^token$/i.test(word) && /^(?:\w*\.|next_?|last_?|current_?|[be]os_|pad_)?$/.test(prefix))
  );
}

function isQuotedSecret(assignment: Assignment): boolean {
  const { value } = assignment;
  if (ORDINARY_WORD.test(value) || /^[\s,;)+]/.test(value)) return false;
  return isVague(assignment) ? value.length >= 16 || (value.length >= 6 && /\d/.test(value)) : value.length >= 3;
}

function isBareSecret(assignment: Assignment): boolean {
  const { prefix, word, sign, value, after } = assignment;
  if (
    ORDINARY_WORD.test(value) ||
    /^(?:[A-Za-z_$][\w$.?:>-]*[([<]|&?[A-Za-z][A-Za-z.]{5,}\{(?:$|\}|[A-Z][a-z]+:)|[[(|>]|(?:\.{1,2}|~)\/)/.test(value)
  )
    return false;
  if (/^\/(?:home|Users|etc|var|run|tmp|opt|srv)\//.test(value)) return false;
  if (/^(?:process\.env|import\.meta|os\.environ|self|this)\./.test(value)) return false;
  const isSetting = word === word.toUpperCase() || prefix.startsWith('-');
  if (sign === '=' && isSetting) return !/^\d{1,3}$/.test(value);
  if (/^[A-Za-z_$]+(?:\??\.[A-Za-z_$]+\d?)+!?$/.test(value) || !/[A-Za-z0-9]/.test(value)) return false;
  if (/^[A-Za-z_]+$/.test(value)) {
    const isVariable = /^[,;)]| [=|}]/.test(after) || /pass|pwd|token|key/i.test(value) || /^ /.test(sign);
    const endsThere = sign === '=' || /^(?:\r?\n|$| #)/.test(after);
    return value.length >= 32 || (!isVariable && endsThere && !isVague(assignment) && value.length >= 4);
  }
  return value.length >= (isVague(assignment) ? 8 : 4);
}
