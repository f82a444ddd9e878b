/** Tells what the person typed from the logs and code that they pasted. */
import { plain } from '../../model/text';

const PASTED =
  /^(?:[$❯>#%] |\[[^\]\n]{1,40}\]|at \S+[ :(]|\w*(?:error|exception|warning|fatal|panic|remote)\w*(?:\[\w+\])?:|traceback|file "|-{3} |\+{3} |@@|diff --git|[{}<]\s*$|\d{2,4}[-/:]\d\d[-/:]\d\d|(?:ok|fail|pass)\s+\S+\/|npm (?:err|warn)|\S+:\d+(?::\d+)?:|https?:\/\/\S+$)/i;

/** The lines that the person typed, as opposed to what they pasted among them. */
export function typedLines(prompt: string): string[] {
  const lines = plain(prompt)
    .replace(/^\s*(```|~~~)[^]*?(?:^\s*\1|$(?![^]))/gm, '')
    .split('\n');
  return lines.filter((line) => /\p{L}/u.test(line) && !/^(\s{4}|\t)/.test(line) && !isPasted(line.trim()));
}

export function isPasted(line: string): boolean {
  return (
    (PASTED.test(line) && !/^# \p{L}/u.test(line)) ||
    (line.length > 30 &&
      line.replace(/[\p{L}\s]/gu, '').length > line.length * 0.3 &&
      !/ \p{L}+ \p{L}+ /u.test(line)) ||
    /\b[0-9a-f]{32,}\b/.test(line)
  );
}
