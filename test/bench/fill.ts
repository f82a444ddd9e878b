/** Gives the repository in the first argument a past of so many records, and one open task with a fixed failure. */
import { CART, Project } from '../support/project';
import { writeHistory } from './history';

async function fill(shop, records) {
  await writeHistory(shop, records);
  await shop.do('checkpoint', { task: 'fix the billing cart total', discarded: ['rounding'] });
  await shop.test();
  shop.write({ 'src/cart.js': CART.fixed });
  await shop.test();
  await shop.do('finalize', { status: 'success', summary: 'quantities count', next: 'cover an empty cart' });
}

void fill(new Project(process.argv[2]), Number(process.argv[3]));
