/**
 * The languages that are parsed. A query captures a definition under its kind with its `@name`, and an `@import`.
 * `@scope` only names what it holds, and `@container` names a holder that does not enclose the definition.
 * Where two patterns take the same name, the earlier one wins.
 */
export interface SourceLanguage {
  /** Names `dist/tree-sitter-GRAMMAR.wasm`. */
  grammar: string;
  extensions: string[];
  /** Files of `resources/queries/`, if not the one named after the grammar. */
  queries?: string[];
}

export const LANGUAGES: SourceLanguage[] = [
  { grammar: 'typescript', extensions: ['ts', 'mts', 'cts'], queries: ['javascript', 'typescript'] },
  { grammar: 'tsx', extensions: ['tsx'], queries: ['javascript', 'typescript'] },
  { grammar: 'javascript', extensions: ['js', 'jsx', 'mjs', 'cjs'] },
  { grammar: 'python', extensions: ['py', 'pyi'] },
  { grammar: 'go', extensions: ['go'] },
  { grammar: 'rust', extensions: ['rs'] },
  { grammar: 'java', extensions: ['java'] },
  { grammar: 'cpp', extensions: ['c', 'h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'] },
  { grammar: 'c-sharp', extensions: ['cs'] },
  { grammar: 'ruby', extensions: ['rb', 'rake'] },
  { grammar: 'php', extensions: ['php'] },
  { grammar: 'bash', extensions: ['sh', 'bash'] },
];

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) => language.extensions.map((extension) => [extension, language] as const)),
);

export function languageOf(path: string): SourceLanguage | undefined {
  const dot = path.lastIndexOf('.');
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}
