import { CTX, ENV, folder, Project } from '../support/project';
import { sentences } from './history';
import { ratio, report, runNode, sideBySide } from './measure';
import { shopWithHistory } from './speed';

export async function notes([count] = ['2000']) {
  const cases = {};
  for (const notesKept of [0, Number(count)]) {
    const [shop, library] = [shopWithHistory(10), new Project(folder('library'))];
    const texts = sentences(notesKept * 4, 1);
    const noteOf = (n) =>
      `---\ntags: [t${n % 20}]\n---\n# ${texts[4 * n]}\n\n${texts.slice(4 * n + 1, 4 * n + 4).join('. ')}. See [[${n - 1}]].\n`;
    library.write(Object.fromEntries(Array.from({ length: notesKept }, (_, n) => [`notes/${n}.md`, noteOf(n)])));
    const options = { cwd: shop.root, env: { ...ENV, CTX_LIBRARY: library.root } };
    cases[notesKept] = () => runNode([CTX, 'resume', '--task', 'cache the billing total of an empty cart'], options);
  }
  const times = await sideBySide(cases, 25);
  report(`ctx resume with ${count} notes, to one with none`, ratio(times[count], times[0]), 'at most 1.3x');
}
