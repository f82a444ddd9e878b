import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { placesFor, reportPlaces } from './localisation-runner';
import { report } from './measure';

/** FILE has JSON Lines of `{repo, commit, task, files}`, and CLONES has a clone of `owner/name` under `name`. */
export async function localisation([file, clones] = []) {
  if (!clones) throw new Error('Usage: npm run bench -- localisation FILE CLONES');
  const tasks = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const all = [];
  for (const repo of new Set(tasks.map((task) => task.repo))) {
    const places = await placesFor(
      path.join(clones, path.basename(repo)),
      tasks.filter((task) => task.repo === repo),
    );
    const within = (most) => places.filter(({ map }) => map <= most).length;
    report(`${repo}: first, in the first five, tasks`, `${within(1)}, ${within(5)}, ${places.length}`);
    all.push(...places);
  }
  reportPlaces('All', all, { 1: '65%', 5: '85%' });
}
