import assert from 'node:assert/strict';
import { seeded } from '../support/project';
import { mutate } from './mutate';
import { TARGETS } from './targets';

describe('mutated input', () => {
  for (const [name, { seeds, run }] of Object.entries(TARGETS)) {
    it(`never crashes the reader of ${name}`, () => {
      const random = seeded(1);
      for (let n = 0; n < 300; n++) {
        const input = mutate(seeds[n % seeds.length], random);
        assert.doesNotThrow(() => run(input, n), JSON.stringify(input));
      }
    });
  }
});
