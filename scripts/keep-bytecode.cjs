// Preloaded by warm-up.mjs. At exit, it saves what has been compiled of each bundle, with what earlier runs had.
const { writeFileSync } = require('node:fs');
const vm = require('node:vm');

vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    const isBrief = globalThis.ctxIsBrief;
    const file = `${options.filename}.${isBrief ? 'brief' : 'cache'}`;
    // Bytecode bears the flags that it is saved under, which must be those that it will be loaded under.
    process.on('exit', () => isBrief === globalThis.ctxIsBrief && writeFileSync(file, this.createCachedData()));
  }
};
