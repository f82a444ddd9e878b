import { ensureBuilt } from './install.mjs';

ensureBuilt();
