import assert from 'node:assert/strict';
import { loadRuns, OPEN_CORPUS, rateOf, scoreRuns } from '../bench/failures';

describe('the captured failures', () => {
  it('score at least 98% on every measure', () => {
    for (const [measure, score] of scoreRuns(loadRuns(OPEN_CORPUS))) {
      assert.ok(rateOf(score) >= 0.98, `${measure}:\n${score.misses.join('\n')}`);
    }
  });
});
