/**
 * Stands in for the array that sql.js takes a database from. This leans on how sql.js uses that array, which is no
 * promise of its API, and `test/store/library-internals.test.ts` fails when that changes. It is kept since reading the
 * whole file makes a call's time and memory grow with the store: see docs/benchmarks.md.
 */
import { closeSync, readSync } from 'node:fs';

export const PAGE_BYTES = 8192;
/** Room to grow in place. It takes no memory until it is written. */
const SPARE_BYTES = 32 * 1024 * 1024;
const CHUNK_BYTES = 128 * PAGE_BYTES;

/**
 * The bytes of a database, read from its file a page at a time as SQLite asks for them: a resume touches a few hundred
 * pages, however many there are. sql.js keeps what `slice` returns as its file, and uses it through `subarray` and `set`.
 */
export class PagedBytes {
  /** Set once sql.js has copied everything into an array of its own, as it does to shrink the file or to outgrow this. */
  isReplaced = false;
  private readonly bytes: Uint8Array;
  private readonly isLoaded: Uint8Array;

  constructor(
    private descriptor: number | undefined,
    readonly length: number,
  ) {
    // V8 answers a plain buffer of this size with a full collection, however little of it is touched.
    this.bytes = new Uint8Array(new SharedArrayBuffer(length + SPARE_BYTES));
    this.isLoaded = new Uint8Array(Math.ceil(this.bytes.length / PAGE_BYTES)).fill(1, length / PAGE_BYTES);
  }

  subarray(start = 0, end = this.length): Uint8Array {
    if (end - start > PAGE_BYTES) this.isReplaced = true;
    this.load(start, end);
    return this.bytes.subarray(start, end);
  }

  slice(): Pick<Uint8Array, 'length' | 'subarray' | 'set'> {
    return {
      length: this.bytes.length,
      subarray: (start, end) => this.subarray(start, end),
      set: (source, start = 0) => {
        this.load(start, start + source.length);
        this.bytes.set(source, start);
      },
    };
  }

  /** The first `size` bytes as they are now. Each chunk is valid until the next is asked for. */
  *chunks(size: number): Iterable<Uint8Array> {
    const chunk = new Uint8Array(CHUNK_BYTES);
    for (let start = 0; start < size; start += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, size - start);
      if (this.descriptor !== undefined) readSync(this.descriptor, chunk, 0, length, start);
      for (let at = start; at < start + length; at += PAGE_BYTES) {
        if (this.isLoaded[at / PAGE_BYTES]) chunk.set(this.bytes.subarray(at, at + PAGE_BYTES), at - start);
      }
      yield chunk.subarray(0, length);
    }
  }

  /** Reads the rest and lets the file go. */
  loadAll(): void {
    this.load(0, this.length);
    this.close();
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private load(start: number, end: number): void {
    const last = Math.ceil(end / PAGE_BYTES);
    for (let page = Math.floor(start / PAGE_BYTES); page < last; page++) {
      const first = page;
      while (page < last && !this.isLoaded[page]) this.isLoaded[page++] = 1;
      if (page > first)
        readSync(this.descriptor!, this.bytes, first * PAGE_BYTES, (page - first) * PAGE_BYTES, first * PAGE_BYTES);
    }
  }
}
