/** What someone who used an earlier version must be told, once. */
import { makeFolder, statOf, writeWhole } from '../repo/files';
import { ctxHome } from '../repo/home';
import type { Journal } from '../store/journal';

const MESSAGES =
  "ctx now also keeps whole prompts, each turn's last message and to-do lists: redacted, on this machine only, and for 30 days. " +
  'What it chooses from them is kept for a year. To keep all of it out, set `exclude.prompts: true` in your policy.';

export function takeNews(journal: Journal): string[] {
  const told = ctxHome('told-of-messages');
  try {
    if (statOf(told) || !journal.predatesMessages()) return [];
    makeFolder(ctxHome());
    writeWhole(told, '', { exclusive: true });
    return [MESSAGES];
  } catch {
    // Another process has just told it, or it could not be noted and would be told at every call.
    return [];
  }
}
