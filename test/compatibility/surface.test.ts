import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { surface } from './surface';

const PINNED = path.join(__dirname, 'surface.txt');

describe('the public surface', () => {
  it('keeps every command, flag, field, tool, setting and route, and has each new one on record', async () => {
    const [now, pinned] = [await surface(), readFileSync(PINNED, 'utf8').split('\n').filter(Boolean)];
    assert.deepEqual(
      pinned.filter((line) => !now.includes(line)),
      [],
      'Programs depend on these. They must not go.',
    );
    if (process.env.PIN) writeFileSync(PINNED, `${now.join('\n')}\n`);
    else
      assert.deepEqual(
        now.filter((line) => !pinned.includes(line)),
        [],
        'To promise these too, run this test with PIN=1.',
      );
  });
});
