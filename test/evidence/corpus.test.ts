import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { CORPUS, loadRuns, rateOf, scoreRuns } from '../bench/failures';

describe('the captured failures', () => {
  for (const file of CORPUS) {
    it(`score at least 98% on every measure in ${basename(file)}`, () => {
      for (const [measure, score] of scoreRuns(loadRuns(file))) {
        assert.ok(rateOf(score) >= 0.98, `${measure}:\n${score.misses.join('\n')}`);
      }
    });
  }
});
