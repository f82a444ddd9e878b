import { posix } from 'node:path';

/** Paths are compared as text, since they may come from another machine or operating system. */
export function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

function isAbsolute(path: string): boolean {
  return /^(?:[/\\~]|[A-Za-z]:[/\\])/.test(path);
}

export function baseName(path: string): string {
  return posix.basename(withSlashes(path));
}

/** `path`, as seen from `folder`, relative to `root`. A path outside the root stays absolute or starts with `..`. */
export function resolvePath(path: string, folder: string, root: string): string {
  if (!isAbsolute(path)) return tidy(posix.join(folder, withSlashes(path)));
  const top = tidy(withSlashes(root)).replace(/^\/$/, '');
  const onWindows = /^[A-Za-z]:/.test(top);
  const full = tidy(onWindows ? withSlashes(path).replace(/^\/([a-z]):?\//i, '$1:/') : withSlashes(path));
  const start = `${full}/`.slice(0, top.length + 1);
  const inside = onWindows ? start.toLowerCase() === `${top.toLowerCase()}/` : start === `${top}/`;
  return inside ? full.slice(top.length + 1) || '.' : full;
}

export function isOutside(path: string): boolean {
  return isAbsolute(path) || path === '..' || path.startsWith('../');
}

export function contains(folder: string, path: string): boolean {
  return folder === '.' ? !isOutside(path) : path === folder || path.startsWith(`${folder}/`);
}

function tidy(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}
