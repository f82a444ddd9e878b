import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { RESOURCES, userWith } from '../library/library';
import { CART, CTX, snapshotOf } from '../support/project';
import { OFFLINE_BROWSER } from './harness/editor';

const HOSTILE = '<img src=x onerror="document.title=1"> [x](javascript:1) rounding';

describe('the web console', () => {
  let shop, blog, server, address, token, browser;
  const get = (path, options = {}) =>
    new Promise((resolve) =>
      request(new URL(path, address), options, (reply) => resolve(reply.destroy().statusCode)).end(),
    );

  before(async () => {
    const { user, project } = userWith({
      ...RESOURCES,
      'notes/tests.md': '# Check rounding with odd cents\n\nSee [[nowhere]].\n',
    });
    [shop, blog] = [project(), project('blog')];
    blog.json(['memory', 'add', HOSTILE]);
    const test = ['run', '--', 'node', '--test', 'test/cart.test.js'];
    shop.json(['checkpoint', '--task', 'Fix the cart total', '--discarded', 'rounding', '--agent', 'codex']);
    shop.ctx(test);
    shop.write({ 'src/cart.js': CART.fixed });
    shop.ctx(test);
    shop.json([
      'finalize',
      '--status',
      'success',
      '--summary',
      'Totals count quantities',
      '--next',
      'Cover an empty cart',
      '--agent',
      'codex',
    ]);
    user.json(['library', 'sync', '--yes']);
    user.write({ '.claude/agents/reviewer.md': 'My own words.\n' });
    server = shop.start([CTX, 'web', '--json']).child;
    ({ url: address, token } = JSON.parse(await once(server.stdout, 'data')));
    const executablePath = JSON.parse(process.env.CTX_TEST_SETUP).editors.current.browser;
    browser = await chromium.launch({
      executablePath,
      channel: executablePath ? undefined : 'chrome',
      args: OFFLINE_BROWSER,
    });
  });
  after(async () => {
    await browser?.close();
    server?.kill();
  });

  it('needs its token and its own host name, and only reads', async () => {
    const before = snapshotOf(shop.storedFiles());
    const headers = { authorization: `Bearer ${token}` };
    assert.equal(new URL(address).hostname, '127.0.0.1');
    for (const path of ['/', '/api/projects', '/api/events', '/api/projects?token=wrong'])
      assert.equal(await get(path), 401);
    assert.equal(await get('/api/projects', { headers: { ...headers, host: 'console.invalid' } }), 403);
    assert.equal(await get('/api/projects', { headers, method: 'POST' }), 405);
    assert.equal(await get('/api/projects/..%2F..', { headers }), 404);
    assert.equal(await get('/api/search?limit=many', { headers }), 400);
    assert.equal(await get('/api/search?q=cart', { headers }), 200);
    assert.deepEqual(snapshotOf(shop.storedFiles()), before);
  });

  it('shows each project live, searches them all, keeps text as text, and loads nothing from outside', async () => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 860 } });
    const [origins, errors] = [new Set(), []];
    page.on('request', (sent) => origins.add(new URL(sent.url()).origin));
    page
      .on('console', (message) => message.type() === 'error' && errors.push(message.text()))
      .on('pageerror', (error) => errors.push(error));
    const sees = async (region, text, picture?) => {
      await page
        .locator(region ? `section[aria-label="${region}"]` : 'main', { hasText: text })
        .waitFor({ timeout: 10_000 });
      if (picture) await page.screenshot({ path: join(__dirname, '..', '..', '.cache', 'web', `${picture}.png`) });
    };
    await page.goto(address);
    await sees('Work State', 'Cover an empty cart');
    await sees('Handoffs', 'Totals count quantities');
    await sees('Sessions', 'success, verified');
    await sees('Failures', 'Fixed by editing src/cart.js', 'project');
    shop.json(['checkpoint', '--hypothesis', 'an empty list has no sum']);
    await sees('Work State', 'an empty list has no sum');

    await page.emulateMedia({ colorScheme: 'dark' });
    await page.getByRole('link', { name: 'Library' }).click();
    await sees('Problems', '[[nowhere]]');
    await page.locator('summary').click();
    await sees('For you', 'edited: claude', 'library');
    await page.getByRole('searchbox').fill('rounding');
    await sees('blog', HOSTILE);
    await sees('shop', 'personal note', 'search');
    await page.getByRole('link', { name: HOSTILE }).click();
    await sees(undefined, 'Recorded', 'item');
    assert.deepEqual([await page.title(), await page.locator('main img').count(), errors], ['ctx', 0, []]);
    assert.deepEqual([...origins], [new URL(address).origin]);
  });
});
