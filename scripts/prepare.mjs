/** npm runs this before it packs ctx, and when it installs ctx from Git. */
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import * as path from 'node:path';
import { ensureBuilt, ROOT } from './install.mjs';

/**
 * For a global install from Git, npm first installs its temporary clone globally too, as a link. It then unpacks the
 * package through that link and deletes the clone. Putting a folder back in the link's place lets the install stand.
 */
function undoLinkToTemporaryClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
  if (!prefix || !name || isInnerInstall || !path.basename(ROOT).startsWith('git-clone')) return;
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(ROOT)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

ensureBuilt();
undoLinkToTemporaryClone();
