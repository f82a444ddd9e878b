/** Reads and edits one policy file. It is loaded only where such a file exists, since the YAML parser is slow to start. */
import { isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { POLICY_FILE, type PolicyFile } from '../model/policy';

export type ReadPolicy = { policy: PolicyFile } | { line: number; problem: string };

const KEYS = 'exclude.paths, exclude.commands, exclude.prompts and checks';

export function parsePolicy(text: string): ReadPolicy {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const lineAt = (offset: number | undefined): number => lineCounter.linePos(offset ?? 0).line;
  const [syntax] = document.errors;
  if (syntax) return { line: lineAt(syntax.pos[0]), problem: syntax.message };

  let alias: number | undefined;
  visit(document, {
    Pair: (_, { key }) => void (isScalar(key) && (key.value = String(key.value).toLowerCase())),
    Alias: (_, node) => void (alias ??= lineAt(node.range?.[0])),
  });
  if (alias !== undefined) return { line: alias, problem: 'a pattern that starts with * needs quotes' };
  const { data, error } = POLICY_FILE.safeParse(document.toJS() ?? {});
  const issue = error?.issues[0];
  if (!issue) return { policy: data ?? {} };

  const node = issue.path.length > 0 ? document.getIn(issue.path, true) : document.contents;
  if (issue.code === 'unrecognized_keys' && isMap(node)) {
    const key = node.items.map((pair) => pair.key).find((one) => isScalar(one) && one.value === issue.keys[0]);
    return { line: lineAt(isScalar(key) ? key.range?.[0] : 0), problem: `"${issue.keys[0]}" is not one of ${KEYS}` };
  }
  const line = lineAt(isScalar(node) || isMap(node) || isSeq(node) ? node.range?.[0] : 0);
  const expected =
    issue.code === 'invalid_type'
      ? { array: 'a list', object: 'a mapping', boolean: 'true or false' }[String(issue.expected)]
      : undefined;
  return { line, problem: `${issue.path.join('.') || 'the file'} must be ${expected ?? 'a short text'}` };
}

/** Adds entries to a list, and keeps the comments around it. */
export function addToPolicy(text: string, path: string[], entries: readonly string[]): string {
  const document = parseDocument(text);
  const list = document.getIn(path);
  const present: unknown[] = isSeq(list) ? list.toJSON() : [];
  const added = entries.filter((entry) => !present.includes(entry));
  if (isSeq(list)) {
    list.flow = false;
    for (const entry of added) list.add(document.createNode(entry));
  } else {
    if (path.length > 1 && !isMap(document.get(path[0]))) document.set(path[0], document.createNode({}));
    document.setIn(path, document.createNode(added));
  }
  return String(document);
}
