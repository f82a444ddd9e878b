import { parseRecord } from '../../model/parse-record';
import { isEventKind } from '../../model/record';
import { linesOf, type Source } from './source';

export function readOwnExport(file: string): Source {
  const source: Source = { format: 'ctx', drafts: [], skipped: [] };
  for (const [line, text] of linesOf(file)) {
    const parsed = parseRecord(text);
    if ('problem' in parsed) source.skipped.push({ file, line, reason: parsed.problem });
    // A file can neither forge evidence nor erase what is here.
    else if (isEventKind(parsed.record.kind) || parsed.record.kind === 'tombstone') {
      source.skipped.push({ file, line, reason: `a record of kind ${parsed.record.kind} is not imported` });
    } else source.drafts.push(parsed.record);
  }
  return source;
}
