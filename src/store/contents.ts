import * as path from 'node:path';
import { decodeText } from '../model/text';
import { listFolder, makeFolder, readBytes, remove, statOf, writeWhole } from '../repo/files';
import type { Journal } from './journal';

export interface Content {
  bytes: Buffer;
  /** A file with secrets is kept without them. */
  isRedacted: boolean;
  isExecutable: boolean;
}

const SUFFIX = { whole: '.gz', redacted: '.redacted.gz' };

const EXECUTABLE = '.executable';

/** Loaded at its first use, which most hooks never come to. */
const zlib = (): typeof import('node:zlib') => process.getBuiltinModule('node:zlib');

/** Uncommitted versions of files, by blob id: raw evidence from which diffs are made. gzip's CRC guards each. */
export class Contents {
  private readonly folder: string;

  constructor(journal: Journal) {
    this.folder = journal.pathOf('contents');
  }

  has(blob: string): boolean {
    return Object.values(SUFFIX).some((suffix) => statOf(this.fileOf(blob, suffix)));
  }

  put(blob: string, { bytes, isRedacted, isExecutable }: Content): void {
    makeFolder(this.folder);
    if (isExecutable) writeWhole(this.fileOf(blob, EXECUTABLE), '');
    writeWhole(this.fileOf(blob, isRedacted ? SUFFIX.redacted : SUFFIX.whole), zlib().gzipSync(bytes));
  }

  get(blob: string): Content | 'damaged' | undefined {
    const whole = readBytes(this.fileOf(blob, SUFFIX.whole));
    const packed = whole ?? readBytes(this.fileOf(blob, SUFFIX.redacted));
    try {
      return (
        packed && {
          bytes: zlib().gunzipSync(packed),
          isRedacted: !whole,
          isExecutable: statOf(this.fileOf(blob, EXECUTABLE)) !== undefined,
        }
      );
    } catch {
      return 'damaged';
    }
  }

  /** Deletes what nothing refers to, unless it is newer than `before` and its record may be on its way. */
  keepOnly(referenced: ReadonlySet<string>, before: number): void {
    for (const name of listFolder(this.folder)) {
      const file = path.join(this.folder, name);
      if (!referenced.has(name.split('.')[0] ?? '') && (statOf(file)?.mtimeMs ?? 0) <= before) remove(file);
    }
  }

  /** Deletes every version that holds this text. Returns how many there were. */
  eraseHolding(text: string): number {
    const blobs = new Set(listFolder(this.folder).map((name) => name.split('.')[0]!));
    const holding = [...blobs].filter((blob) => {
      const kept = this.get(blob);
      return typeof kept === 'object' && decodeText(kept.bytes).includes(text);
    });
    for (const blob of holding) for (const suffix of Object.values(SUFFIX)) remove(this.fileOf(blob, suffix));
    return holding.length;
  }

  private fileOf(blob: string, suffix: string): string {
    return path.join(this.folder, blob.replace(/[^0-9a-f]/g, '') + suffix);
  }
}
