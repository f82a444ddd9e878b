const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual output, and the counts for the script that adds up the suites. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed } = runner.stats;
      if (process.env.CTX_TEST_RESULT) writeFileSync(process.env.CTX_TEST_RESULT, JSON.stringify({ passed, failed }));
    });
  }
};
