import { posix } from 'node:path';
import { blockAfter, matchLines, type Parser } from '../finding';
import { findCrash, withValues } from '../general/crashes';
import type { Scene } from '../scene';

const LOGGED = /^\s+([\w.-]+\.go):(\d+):(?: (.*))?$/;

export const goTest: Parser = (scene) => {
  const { lines } = scene;
  const failed = matchLines(lines, /^\s*--- FAIL: (\S+)/).map(({ at, groups }) => ({ at, name: groups[0] ?? '' }));
  const parents = new Set(failed.map(({ name }) => posix.dirname(name)));
  const leaves = failed.filter(({ name }) => !parents.has(name));
  const [first] = leaves;
  if (!first) return undefined;
  const base = { tool: 'go', kind: 'test', at: first.at, tests: leaves.map(({ name }) => name) } as const;
  // With -v, a test's log follows its start instead of its verdict.
  const started = lines
    .slice(0, first.at)
    .findLastIndex((line) => line.startsWith('=== ') && line.endsWith(` ${first.name}`));
  const boundary = /^\s*--- |^=== |^(?:FAIL|ok)\b/;
  const block = [
    ...(started < 0 ? [] : blockAfter(lines, started, boundary)),
    ...blockAfter(lines, first.at, boundary),
  ];
  const panic = findCrash(scene, block, 'first');
  const [logged] = matchLines(block, LOGGED);
  if (panic || !logged) return { ...base, message: panic?.message ?? `${first.name} failed`, place: panic?.place };
  const [name = '', line, text] = logged.groups;
  const following = block.slice(logged.at + 1);
  const asserted = following.map((next) => /^\s+Error:\s+(.+)/.exec(next)?.[1]).find(Boolean);
  const file = posix.join(packageFolder(scene, first.at), name);
  return {
    ...base,
    message: withValues(text || asserted || `${first.name} failed`, following),
    place: { file, line: Number(line) },
  };
};

/** Go prints a test's file without its folder, and the package by its import path. */
function packageFolder({ lines, step }: Scene, at: number): string {
  const folder = step?.folder ?? '.';
  const importPath = matchLines(lines.slice(at), /^FAIL\s+(\S+)\s/)[0]?.groups[0] ?? '';
  if (step?.tool === 'go' && step.shallow) {
    const named = step.targets.find((target) => importPath.endsWith(`/${posix.basename(target)}`));
    const only = step.targets[0] ?? folder;
    return named ?? (only.endsWith('.go') ? posix.dirname(only) : only);
  }
  const parts = importPath.split('/');
  const moduleLength = /^(?:github\.com|gitlab\.com|bitbucket\.org|golang\.org)$/.test(parts[0] ?? '')
    ? 3
    : parts[0]?.includes('.')
      ? 2
      : 1;
  const inside = parts.slice(/^v\d+$/.test(parts[moduleLength] ?? '') ? moduleLength + 1 : moduleLength).join('/');
  return `${inside}/`.startsWith(`${folder}/`) ? inside : posix.join(folder, inside);
}
