import type { Core } from './core';
import type { Documents } from './documents';
import type { MapIndexer } from './map-indexer';
import type { Pages } from './pages/pages';
import type { Problems } from './problems';
import type { Projects } from './projects';

/** What the features share. Each takes the parts it needs. */
export interface Services {
  core: Core;
  projects: Projects;
  problems: Problems;
  documents: Documents;
  pages: Pages;
  indexer: MapIndexer;
}
