import type { Session } from '../continuity/sessions';
import type { Place } from '../model/record';
import type { Tree } from '../repo/tree';
import type { Policy } from '../store/policy';
import type { Store } from '../store/store';
import type { Fates } from './memory/anchors';
import type { Workspace } from './workspace';

/** What is remembered, as one call sees it. */
export interface Memory {
  workspace: Workspace;
  store: Store;
  place: Place;
  policy: Policy;
  /** The recent sessions of this checkout, oldest first. */
  sessions: Session[];
  now: number;
  fates: Fates;
  /** Today's working tree, read at most once. */
  tree(): Promise<Tree>;
}
