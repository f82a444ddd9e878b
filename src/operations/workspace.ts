import * as path from 'node:path';
import { CtxError, explain } from '../model/errors';
import { mapFreeText } from '../model/fields';
import { nameFor } from '../model/ids';
import { type Author, type CtxRecord, type Draft, isEventKind, type Place } from '../model/record';
import { stamp } from '../model/stamp';
import { type Checkout, findCheckout, SHARED_FOLDER } from '../repo/checkout';
import { statOf, writeWhole } from '../repo/files';
import { placeOf } from '../repo/head';
import { isTracked } from '../repo/history';
import { noteRepository } from '../repo/known';
import { storedPath } from '../repo/paths';
import { readTree, type Tree } from '../repo/tree';
import { Journal } from '../store/journal';
import { Leases } from '../store/leases';
import { Mirror } from '../store/mirror';
import { Policy } from '../store/policy';
import { SCHEMA_VERSION } from '../store/schema';
import { sharingPaths } from '../store/sharing';
import type { Store } from '../store/store';
import { watchPaths } from '../store/watch';
import type { Credentials } from '../team/redis-connection';

export interface Caller extends Author {
  /** A `tool` or `hook` call comes from an agent's host; the others from a person, or an agent's shell. */
  door: 'cli' | 'editor' | 'tool' | 'hook';
  /** A long-lived caller's own key, which keeps its session apart from others' where its host gives none. */
  connection?: string;
}

export type MapMode = 'on demand' | 'background' | 'off';

export interface WorkspaceOptions {
  /** Where the database is kept. Outside VS Code it is kept beside the journal. */
  databaseFolder?: string;
  /** No session is recorded, and no housekeeping is done. */
  readOnly?: boolean;
  /** The process ends after this call. */
  isBrief?: boolean;
  /** Housekeeping follows a moment after the answer, for a server whose callers wait. */
  defersUpkeep?: boolean;
}

/** One checkout with its journal, mirror and database. The database is loaded only when a query needs it. */
export class Workspace {
  readonly checkout: Checkout;
  /** The journal that has the last word. */
  readonly journal: Journal;
  /** Stands in for a journal inside a Git folder that cannot be written. */
  readonly standIn: Journal | undefined;
  readonly mirror: Mirror;
  /** Who keeps the map up to date: the call that asks for it, a thread of the editor, or nobody. */
  mapMode: MapMode = 'on demand';
  /** From the editor's secret storage. Without them, those of the environment are used. */
  credentials: Credentials | undefined;
  private readonly warnings = new Set<string>();
  private opened: Store | undefined;
  /** Notes and shared records may be thousands of files, which are looked over once in a call. */
  private hasLookedOutside = false;
  private hasWritten = false;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly folder: string,
    private readonly options: WorkspaceOptions,
  ) {
    this.checkout = findCheckout(folder);
    this.mirror = new Mirror(this.checkout.root);
    const local = new Journal(path.join(this.mirror.folder, 'journal'));
    this.journal = this.checkout.git ? new Journal(path.join(this.checkout.git.commonFolder, 'ctx')) : local;
    this.standIn = this.checkout.git && local;
  }

  static open(folder: string, options: WorkspaceOptions = {}): Workspace {
    return new Workspace(path.resolve(folder), options);
  }

  get databaseFolder(): string {
    return this.options.databaseFolder ?? this.journal.pathOf('databases');
  }

  get isReadOnly(): boolean {
    return this.options.readOnly ?? false;
  }

  get defersUpkeep(): boolean {
    return this.options.defersUpkeep ?? false;
  }

  leases(): Leases {
    return new Leases(this.journal, this.checkout.id);
  }

  /** The database, if a query has loaded it. */
  get loadedStore(): Store | undefined {
    return this.opened;
  }

  /** Whether this process has written what the database has not read yet. */
  get isStoreBehind(): boolean {
    return this.hasWritten;
  }

  place(): Promise<Place> {
    return placeOf(this.checkout);
  }

  /** Read afresh for each call, so that an edit binds at once. */
  policy(): Promise<Policy> {
    return Policy.read(this.checkout.root, this.journal);
  }

  /** The working tree, without the names of changed files that are excluded. They still count in its digest. */
  async tree(): Promise<Tree> {
    const [tree, policy] = await Promise.all([readTree(this.checkout), this.policy()]);
    const excluded = Object.keys(tree.changed)
      .filter((file) => policy.excludesPath(file))
      .map((file) => policy.nameOfExcluded(file));
    return { ...tree, changed: policy.withoutExcluded(tree.changed), excluded: [...new Set(excluded)] };
  }

  isPaused(): boolean {
    return this.journal.isPaused() || (this.standIn?.isPaused() ?? false);
  }

  /** Capture starts by itself under Git. A plain folder waits for the first deliberate use. */
  isCapturing(): boolean {
    return !this.isPaused() && (this.checkout.git !== undefined || this.journal.exists());
  }

  /** A path that a caller named, in its stored form. It may be relative to the caller's folder or to the root. */
  pathOf(file: string, field: string): string {
    const { root } = this.checkout;
    const isFromRoot = !statOf(path.resolve(this.folder, file)) && statOf(path.resolve(root, file));
    const stored = storedPath(root, file, isFromRoot ? root : this.folder);
    if (stored !== undefined) return stored;
    throw new CtxError('usage', `${field}: ${file} is outside ${root}.`, 'Name a path inside the repository.');
  }

  /** Appends to the journal, and returns once that is safe. A deliberate write also brings `.ctx/` into being. */
  async write(drafts: readonly Draft[], by: Author, deliberate = false): Promise<CtxRecord[]> {
    if (drafts.length === 0) return [];
    const where = await this.place();
    const mask = (await this.policy()).maskFor('keeping');
    const records = drafts.map((draft) =>
      stamp(mask ? mapFreeText(draft, mask) : draft, { agent: by.agent, session: by.session }, where),
    );
    const { journal, names } = await this.withWritableJournal((journal) => ({
      journal,
      names: journal.append(records),
    }));
    this.hasWritten = true;
    if (journal === this.journal) this.leases().renew(by);
    if (deliberate) noteRepository(this.checkout.root);
    if (records.some(({ kind }) => !isEventKind(kind))) {
      await this.withMirror((mirror) => mirror.copy(journal.records, names), deliberate);
    }
    return records;
  }

  async withWritableJournal<T>(write: (journal: Journal) => T): Promise<T> {
    if (!this.standIn) this.mirror.create();
    try {
      return write(this.journal);
    } catch (error) {
      if (!this.standIn || !(error instanceof CtxError) || error.code !== 'read-only') throw error;
      if (await this.isMirrorTracked()) throw error;
      try {
        this.mirror.create();
      } catch {
        throw error;
      }
      return write(this.standIn);
    }
  }

  /**
   * Once a checkout has had a mirror, a lost one comes back by itself.
   * It is only a copy, so trouble with it is a warning and never fails the call.
   */
  async withMirror(update: (mirror: Mirror) => void, create = false): Promise<void> {
    const wanted = this.journal.pathOf(`mirrored-${nameFor(this.checkout.id)}`);
    if (!create && !this.mirror.exists() && !statOf(wanted)) return;
    try {
      const id = this.journal.id() ?? this.standIn?.id() ?? '';
      const isOurs = this.mirror.stamp?.startsWith(`${id} `) ?? false;
      if (!isOurs && (await this.isMirrorTracked())) return;
      this.mirror.create();
      if (!isOurs) {
        this.mirror.setStamp(`${id} `);
        if (id && this.journal.exists() && this.journal.isWritable()) writeWhole(wanted, '');
      }
      update(this.mirror);
    } catch (error) {
      this.warn(`The mirror in .ctx/local is not up to date: ${explain(error)}`);
    }
  }

  /** What a clone brings in `.ctx/local/` is somebody else's, and is neither read nor written. */
  isMirrorTracked(): Promise<boolean> {
    return isTracked(this.checkout, '.ctx/local');
  }

  /** The journals that count, the main one first. */
  async journals(): Promise<Journal[]> {
    const { standIn } = this;
    const counts = standIn?.exists() && !this.mirror.obstacle() && !(await this.isMirrorTracked());
    return standIn && counts ? [this.journal, standIn] : [this.journal];
  }

  /** The database, with everything that any process has appended so far. */
  async store(): Promise<Store> {
    const { Store } = await import('../store/store');
    const { outsideSources } = await import('./outside-sources');
    const journals = await this.journals();
    const file = this.databaseFileOf(journals);
    if (this.opened) this.opened.file ??= file;
    if (this.opened?.file !== file) this.release();
    const opening = this.opened ? undefined : Store.open(file, this.options.isBrief);
    // Meanwhile the engine compiles, on another core.
    const sources = this.hasLookedOutside
      ? undefined
      : outsideSources(this.checkout, this.journal, (text) => this.warn(text));
    this.opened ??= await opening!;
    if (opening) this.opened.setNote('root', this.checkout.root);
    this.opened.refresh(journals, sources);
    this.hasLookedOutside = true;
    this.hasWritten = false;
    return this.opened;
  }

  warn(warning: string): void {
    this.warnings.add(warning);
  }

  takeWarnings(): string[] {
    const warnings = [...this.warnings];
    this.warnings.clear();
    return warnings;
  }

  /** Runs one call at a time, so that none decides on what another is halfway through. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(() => {
      this.hasLookedOutside = false;
      return work();
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Calls back when any process writes, pauses or receives, and when HEAD moves. */
  watch(onChange: () => void, others: readonly string[] = []): () => void {
    const journals = this.standIn ? [this.journal, this.standIn] : [this.journal];
    const paths = journals.flatMap((journal) => [journal.records.path, journal.evidence.path, journal.pauseFile]);
    const shared = path.join(this.checkout.root, SHARED_FOLDER);
    paths.push(shared, path.join(shared, 'records'), ...sharingPaths(this.journal));
    const git = this.checkout.git?.folder;
    if (git) paths.push(path.join(git, 'HEAD'), path.join(git, 'logs', 'HEAD'));
    return watchPaths([...paths, ...others], onChange);
  }

  close(): void {
    this.release();
  }

  /** Undefined while there is no journal to name it after. */
  databaseFileOf(journals: readonly Journal[] = [this.journal]): string | undefined {
    const [id] = journals.map((journal) => journal.id());
    // A worktree may hold other shared records than the rest, and would undo their reading at every call.
    const isApart = this.checkout.id !== '.' && statOf(path.join(this.checkout.root, SHARED_FOLDER));
    const name = [id, ...(isApart ? [nameFor(this.checkout.id)] : []), `v${SCHEMA_VERSION}`, 'sqlite'].join('.');
    return id && path.join(this.databaseFolder, name);
  }

  private release(): void {
    try {
      // A database that outlives its journal is what doctor restores from; one beside the journal has gone with it.
      if (!this.isReadOnly && (this.options.databaseFolder !== undefined || this.journal.exists()))
        this.opened?.saveIfWorthwhile(true);
    } catch (error) {
      this.warn(`The database was not saved, and will be rebuilt: ${explain(error)}`);
    }
    this.opened?.close();
    this.opened = undefined;
    this.hasLookedOutside = false;
  }
}
