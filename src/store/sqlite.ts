/** A sql.js database that is loaded from a file and saved to it whole. */
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { crc32 } from 'node:zlib';
import initSqlJs, { type Database, type SqlJsStatic, type SqlValue, type Statement } from 'sql.js';
import { packagePath } from '../repo/assets';
import { makeFolder, readBytes, writeWhole } from '../repo/files';

export type Value = SqlValue;

/** SQLite leaves `user_version` to the application. It holds a checksum of all that follows it. */
const CHECKSUM_OFFSET = 60;
const CHECKED_FROM = CHECKSUM_OFFSET + 4;
const PRAGMAS = `PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA secure_delete = ON;`;

let engine: Promise<SqlJsStatic> | undefined;

export class Sqlite {
  private readonly statements = new Map<string, Statement>();

  private constructor(
    private readonly database: Database,
    /** False when the file was missing or damaged, and the database starts empty. */
    readonly wasLoaded: boolean,
  ) {
    database.exec(PRAGMAS);
  }

  static async open(file: string | undefined, schema: string, isBrief: boolean): Promise<Sqlite> {
    engine ??= loadEngine(isBrief);
    // Compiling gets under way only after a turn of the event loop.
    await new Promise((resolve) => setTimeout(resolve, 1));
    const bytes = file === undefined ? undefined : readBytes(file);
    const intact = bytes !== undefined && isIntact(bytes);
    const sqlite = new Sqlite(new (await engine).Database(intact ? bytes : undefined), intact);
    if (!intact) sqlite.database.exec(schema);
    return sqlite;
  }

  rows<Row extends Value[]>(sql: string, ...values: Value[]): Row[] {
    const statement = this.prepare(sql);
    const rows: Row[] = [];
    try {
      statement.bind(values);
      while (statement.step()) rows.push(statement.get() as Row);
    } finally {
      statement.reset();
    }
    return rows;
  }

  column<T extends Value>(sql: string, ...values: Value[]): T[] {
    return this.rows<[T]>(sql, ...values).map(([value]) => value);
  }

  value<T extends Value>(sql: string, ...values: Value[]): T | undefined {
    return this.column<T>(sql, ...values)[0] ?? undefined;
  }

  /** Parses a query's one column, named `json`. Crossing into WebAssembly once is much cheaper than once a row. */
  objects<T>(sql: string, ...values: Value[]): T[] {
    return JSON.parse(`[${this.value<string>(`SELECT group_concat(json) FROM (${sql})`, ...values) ?? ''}]`) as T[];
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    this.prepare(sql).run(values);
    return this.database.getRowsModified();
  }

  transaction<T>(work: () => T): T {
    this.run('BEGIN');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      this.run('ROLLBACK');
      throw error;
    }
  }

  save(file: string): void {
    // Exporting closes and reopens the database, which frees its statements and resets its pragmas.
    this.statements.clear();
    const exported = this.database.export();
    this.database.exec(PRAGMAS);
    const bytes = Buffer.from(exported.buffer, exported.byteOffset, exported.byteLength);
    bytes.writeUInt32BE(crc32(bytes.subarray(CHECKED_FROM)), CHECKSUM_OFFSET);
    makeFolder(path.dirname(file));
    writeWhole(file, bytes);
  }

  close(): void {
    this.database.close();
  }

  private prepare(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}

function loadEngine(isBrief: boolean): Promise<SqlJsStatic> {
  if (isBrief) {
    // A short process ends before optimised code could repay its compiling, and would wait for it at exit.
    // Changing a flag voids all cached bytecode, Node's own too, so it is done late, and what is still needed goes first.
    process.getBuiltinModule('node:crypto');
    setFlagsFromString('--no-wasm-tier-up');
    setFlagsFromString('--no-wasm-dynamic-tiering');
    // All at once on another core, while this one reads the file and starts Git.
    setFlagsFromString('--no-wasm-lazy-compilation');
  }
  return initSqlJs({ wasmBinary: readFileSync(packagePath('dist', 'sql-wasm.wasm')) as unknown as ArrayBuffer });
}

export function isIntact(bytes: Buffer): boolean {
  return (
    bytes.length > CHECKED_FROM &&
    bytes.toString('latin1', 0, 15) === 'SQLite format 3' &&
    bytes.readUInt32BE(CHECKSUM_OFFSET) === crc32(bytes.subarray(CHECKED_FROM))
  );
}
