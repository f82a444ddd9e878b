/** Plays two sessions on a scratch project, through the real command. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { ensureBuilt, ROOT } from './install.mjs';

ensureBuilt();
const home = mkdtempSync(path.join(tmpdir(), 'ctx-demo-'));
const shop = path.join(home, 'shop');
const options = { cwd: shop, encoding: 'utf8', env: { ...process.env, HOME: home, USERPROFILE: home } };

const say = (text) => console.log(`\n# ${text}`);
const write = (name, text) => writeFileSync(path.join(shop, name), `${text}\n`);
const cart = (price) => write('cart.js', `exports.total = (items) => items.reduce((sum, item) => sum + ${price}, 0);`);

function git(...args) {
  const identity = ['-c', 'user.name=demo', '-c', 'user.email=demo@example.com'];
  if (spawnSync('git', [...identity, ...args], options).status !== 0) throw new Error('The demo needs Git on PATH.');
}

function ctx(args, expected = 0) {
  console.log(`$ ctx ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(ROOT, 'dist', 'ctx.js'), ...args], options);
  console.log(((args[0] === 'run' ? `(the test's output; exit code ${status})\n` : stdout) + stderr).trimEnd());
  if (status !== expected) throw new Error(`Expected exit code ${expected}, not ${status}.`);
}

try {
  mkdirSync(shop);
  cart('item.price');
  write(
    'cart.test.js',
    `const assert = require('node:assert');
const { total } = require('./cart');
require('node:test')('sums line items', () => assert.equal(total([{ price: 10, quantity: 3 }]), 30));`,
  );
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Add the cart');

  const test = ['run', '--', 'node', '--test', 'cart.test.js'];
  say('Session one starts cold, and meets a failing test.');
  ctx(['resume']);
  ctx(['checkpoint', '--task', 'fix the cart total', '--discarded', 'rounding: prices are whole cents']);
  ctx(test, 1);
  say('It edits cart.js, runs the test again, and finalizes.');
  cart('item.price * item.quantity');
  ctx(test);
  const wrapUp = ['--next', 'cover an empty cart', '--decision', 'a cart item always has a quantity'];
  ctx(['finalize', '--status', 'success', '--summary', 'the total counts quantities', ...wrapUp]);

  say('Session two picks it up.');
  ctx(['resume', '--task', 'carry on with the cart']);
  say('It breaks the total again, and claims success all the same.');
  cart('Number(item.price)');
  ctx(test, 1);
  ctx(['finalize', '--status', 'success', '--summary', 'tidied the cart, all tests pass']);
} finally {
  rmSync(home, { recursive: true, force: true });
}
