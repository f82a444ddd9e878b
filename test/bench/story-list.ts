/**
 * Stories of several sessions. Each plays earlier sessions, asks for a capsule, and lists facts that must and must not be
 * in it. `age` is in days. Many share words with the made-up history that they are buried in.
 */
import { CART } from '../support/project';

const MISSING = 'bash: pytest: command not found\n';
const PASSED = '=== 3 passed in 0.1s ===\n';
const fix = async (s) => [await s.test(), s.write({ 'src/cart.js': CART.fixed }), await s.test()];
const story = (name, play, ask, must, never = []) => ({ name, play, ask, must, never });

export const STORIES = [
  story(
    'the next action',
    async (s) => [await s.task('support blocked status'), await s.done('added it', 'cover mixed case')],
    undefined,
    ['support blocked status', 'cover mixed case', 'added it'],
  ),
  story(
    'a vague request',
    async (s) => [await s.task('cart rounding', { next: 'check half cents' })],
    'ok, carry on where we left off',
    ['cart rounding', 'check half cents'],
  ),
  story(
    'dead ends',
    async (s) => [
      await s.task('slow checkout', { discarded: ['the CDN'], risks: ['prod has ten times the rows'] }),
      await s.task('slow checkout', { discarded: ['TLS handshakes'] }),
    ],
    'why is checkout slow',
    ['the CDN', 'TLS handshakes', 'ten times'],
  ),
  story(
    'two open tasks',
    async (s) => [
      await s.task('invoice PDF fonts', { next: 'embed the subset' }),
      await s.task('oauth refresh', { next: 'rotate on use' }),
    ],
    'the PDF fonts on invoices',
    ['embed the subset'],
    ['rotate on use'],
  ),
  story(
    'an unrelated request',
    async (s) => [await s.task('cart totals', { next: 'edit the reducer', files: ['src/cart.js'] }), await s.test()],
    'write the release notes',
    [],
    ['edit the reducer', 'src/cart.js', '10 == 30'],
  ),
  story(
    'a year-old constraint',
    async (s) => [await s.rule('Refunds must go back to the original card', { age: 365 })],
    'add partial refunds to the admin page',
    ['original card', 'months ago'],
  ),
  story(
    'a constraint in common words',
    async (s) => [await s.rule('The billing export must stay in UTF-16 for the auditors', { age: 200 })],
    'change the encoding of the billing export for auditors',
    ['UTF-16'],
  ),
  story(
    'a constraint among near misses',
    async (s) => [
      await s.rule('Webhooks are retried three times at most', { age: 90 }),
      await s.note('Cron retries are logged to syslog'),
    ],
    'make webhook retries back off',
    ['three times at most'],
    ['syslog'],
  ),
  story(
    'a superseded decision',
    async (s) => [
      await s.note('Install with pnpm', { supersedes: (await s.note('Install with yarn', { age: 30 })).id }),
    ],
    'install the dependencies',
    ['pnpm'],
    ['yarn'],
  ),
  story(
    'a retired constraint',
    async (s) => [
      await s.do('memory.retire', { id: (await s.rule('Geocoding allows 5 calls a second')).id }),
      await s.note('Geocoding results are kept for a week'),
    ],
    'speed up geocoding',
    ['for a week'],
    ['5 calls'],
  ),
  story(
    'a forgotten note',
    async (s) => [await s.do('memory.forget', { id: (await s.note('Captcha is off in staging')).id })],
    'captcha in staging',
    [],
    ['Captcha is off'],
  ),
  story(
    'a pinned rule',
    async (s) => [
      await s.do('memory.pin', { id: (await s.rule('Never force-push', { age: 100 })).id }),
      await s.rule('Avatars are square'),
    ],
    'translate the footer',
    ['Never force-push'],
    ['Avatars'],
  ),
  story(
    'stems',
    async (s) => [await s.note('Uploads are scanned before being stored', { age: 40 })],
    'scanning an uploaded file',
    ['scanned before'],
  ),
  story(
    'split identifiers',
    async (s) => [await s.rule('computeShippingQuote must stay synchronous', { age: 40 })],
    'cache the shipping quote computation',
    ['stay synchronous'],
  ),
  story(
    'Chinese',
    async (s) => [await s.rule('用户身份验证必须使用短信', { age: 50 }), await s.note('订单导出每天运行')],
    '修改身份验证流程',
    ['短信'],
    ['订单导出'],
  ),
  story(
    'accents',
    async (s) => [await s.note('Les reçus sont archivés sept ans', { age: 50 })],
    'supprimer les recus archives',
    ['sept ans'],
  ),
  story(
    'a rule on a named file',
    async (s) => [
      await s.rule('No floats here', { files: ['src/cart.js'], age: 70 }),
      await s.rule('Wrap at 80', { files: ['README.md'] }),
    ],
    'add coupons in src/cart.js',
    ['No floats'],
    ['Wrap at 80'],
  ),
  story(
    "a rule on the task's file",
    async (s) => [
      await s.rule('Keep it free of I/O', { files: ['src/cart.js'], age: 70 }),
      await s.task('coupons', { files: ['src/cart.js'] }),
    ],
    'continue',
    ['free of I/O', 'src/cart.js'],
  ),
  story(
    'a changed file',
    async (s) => [
      await s.rule('Coupons never stack', { files: ['src/cart.js'] }),
      s.write({ 'src/cart.js': CART.fixed }),
    ],
    'coupons',
    ['never stack (src/cart.js changed since)'],
  ),
  story(
    'a renamed file',
    async (s) => [
      await s.rule('Coupons never stack', { files: ['src/cart.js'] }),
      s.git('mv', 'src/cart.js', 'src/basket.js'),
      s.commit(),
    ],
    'coupons',
    ['moved to src/basket.js'],
    ['src/cart.js'],
  ),
  story(
    'a deleted file',
    async (s) => [await s.note('The footer is generated', { files: ['README.md'] }), s.remove('README.md')],
    'edit the footer',
    ['README.md is gone'],
  ),
  story(
    'an open failure',
    async (s) => [await s.task('cart total'), await s.test(), await s.done('reproduced', 'find the cause', 'failure')],
    undefined,
    ['10 == 30', 'test/cart.test.js:3', 'Test: node --test test/cart.test.js'],
  ),
  story(
    'a failure that returns',
    async (s) => [await fix(s), await s.done('fixed'), s.write({ 'src/cart.js': CART.broken }), await s.test()],
    'fix the failing test',
    ['Fixed before by editing src/cart.js'],
  ),
  story(
    'an attempt that did not help',
    async (s) => [await s.test(), s.write({ 'README.md': 'x' }), await s.test()],
    'the cart test fails',
    ['Did not help: editing README.md'],
  ),
  story(
    'what worked instead',
    async (s) => [
      await s.saw('pytest', 127, MISSING),
      await s.saw('.venv/bin/python -m pytest', 0, PASSED),
      await s.done('set up'),
    ],
    'run pytest',
    ['.venv/bin/python -m pytest'],
    ['Test: pytest'],
  ),
  story(
    'a false claim',
    async (s) => [await s.task('cart total'), await s.test(), await s.done('all tests pass')],
    undefined,
    ['contradicted', '10 == 30'],
    ['(verified'],
  ),
  story(
    'an edit after the pass',
    async (s) => [
      await s.task('cart total'),
      await fix(s),
      s.write({ 'src/cart.js': `${CART.fixed}//` }),
      await s.done('done', 'docs'),
    ],
    undefined,
    ['unverified', 'has not passed since'],
    ['(verified'],
  ),
  story(
    'a crash',
    async (s) => [
      await s.do('resume', { task: 'quantities in totals' }),
      s.write({ 'src/cart.js': '// half' }),
      await s.test(),
    ],
    undefined,
    ['quantities in totals', 'Edited src/cart.js'],
  ),
  story(
    'another branch',
    async (s) => [
      s.git('switch', '-qc', 'dark'),
      s.write({ 'a.css': 'x' }),
      await s.task('dark mode', { next: 'invert the logo' }),
      s.commit(),
      s.git('switch', '-q', 'main'),
    ],
    'dark mode',
    ['branch dark'],
    ['invert the logo'],
  ),
  story(
    'a squashed branch',
    async (s) => [
      s.git('switch', '-qc', 'dark'),
      s.write({ 'a.css': 'x' }),
      await s.task('dark mode', { next: 'invert the logo' }),
      s.commit(),
      s.git('switch', '-q', 'main'),
      s.git('merge', '--squash', 'dark'),
      s.commit(),
    ],
    'dark mode',
    ['invert the logo', 'landed'],
  ),
  story(
    'a discarded handoff',
    async (s) => [
      await s.task('tax rules', { next: 'read the statute' }),
      await s.do('handoff.discard', { id: (await s.done('guessed', 'hard-code 20%', 'partial')).handoff }),
    ],
    'tax',
    ['read the statute'],
    ['hard-code', 'guessed'],
  ),
  story(
    'three sessions',
    async (s) => [
      await s.task('CSV import'),
      await s.done('parsed headers', 'quoted fields', 'partial', ['semicolons are delimiters too']),
      await s.done('quoted fields work', 'the BOM', 'partial'),
    ],
    'CSV import',
    ['the BOM', 'semicolons', 'quoted fields work'],
    ['parsed headers'],
  ),
  story(
    'a strategy',
    async (s) => [
      await s.do('resume', { task: 'fix cart quantities' }),
      await fix(s),
      await s.done('quantities count'),
      s.commit(),
    ],
    'add discounts to the cart',
    ['Test: node --test test/cart.test.js', 'src/cart.js'],
  ),
  story(
    'repeats',
    async (s) => [
      await s.note('Thumbnails need libvips'),
      await s.note('thumbnails need libvips.'),
      await s.note('Thumbnails need libvips 8'),
    ],
    'install libvips',
    ['libvips 8'],
  ),
];
