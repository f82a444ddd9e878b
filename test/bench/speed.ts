import { CART, CTX, repository } from '../support/project';
import { writeHistory } from './history';
import { bareNode, ratio, report, runNode, sideBySide } from './measure';

export async function shopWithHistory(records) {
  const shop = repository();
  await writeHistory(shop, records);
  await shop.do('checkpoint', { task: 'fix the billing cart total', discarded: ['rounding'] });
  await shop.test();
  shop.write({ 'src/cart.js': CART.fixed });
  await shop.test();
  await shop.do('finalize', { status: 'success', summary: 'quantities count', next: 'cover an empty cart' });
  return shop;
}

export async function speed(sizes = ['10', '10000']) {
  const shops = {};
  for (const size of sizes) shops[size] = await shopWithHistory(Number(size));
  const commands = {
    resume: () => ['resume', '--task', 'cache the billing total of an empty cart'],
    'memory add': (round) => ['memory', 'add', `note number ${round}`],
    finalize: (round) => ['finalize', '--status', 'partial', '--summary', `round ${round}`, '--next', 'go on'],
  };
  for (const [name, argsOf] of Object.entries(commands)) {
    const cases = sizes.map((size) => [size, (round) => runNode([CTX, ...argsOf(round)], { cwd: shops[size].root })]);
    const times = await sideBySide({ bare: bareNode, ...Object.fromEntries(cases) });
    for (const size of sizes)
      report(`ctx ${name} at ${size} records, to a bare Node start`, ratio(times[size], times.bare));
    report(
      `ctx ${name}: ${sizes.at(-1)} records to ${sizes.at(-2)}`,
      `${(times[sizes.at(-1)] / times[sizes.at(-2)]).toFixed(2)}x`,
    );
  }
}
