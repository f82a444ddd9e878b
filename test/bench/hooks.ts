import { CTX } from '../support/project';
import { bareNode, ratio, report, runNode, sideBySide } from './measure';
import { shopWithHistory } from './speed';

export async function hooks(sizes = ['1000', '10000', '100000']) {
  for (const size of sizes) {
    const shop = shopWithHistory(Number(size));
    const after =
      (tool_name, tool_input, stdout = '') =>
      (round) => {
        const payload = {
          session_id: 's',
          cwd: shop.root,
          tool_use_id: `${round}`,
          tool_name,
          tool_input,
          tool_response: { stdout },
        };
        runNode([CTX, 'hook', 'claude', 'PostToolUse'], { input: JSON.stringify(payload) });
      };
    const cases = {
      'an edit': after('Edit', { file_path: shop.path('src/cart.js') }),
      'a plain command': after('Bash', { command: 'ls -la' }, 'README.md\n'),
      'a passing test, with the digest of the tree': after(
        'Bash',
        { command: 'npx jest' },
        'Tests: 9 passed, 9 total\n',
      ),
    };
    const times = await sideBySide({ bare: bareNode, ...cases }, 25);
    for (const name of Object.keys(cases))
      report(`${name}, at ${size} records`, ratio(times[name], times.bare), 'at most 2x');
  }
}
