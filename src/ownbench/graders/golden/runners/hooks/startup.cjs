// Run as each Node starts.
"use strict";
const Module = require("module");

const HOOKS = [
  [/\/jest-config\/build\/index\.js$/, "./for_jest.cjs"],
  [/\/mocha\/lib\/mocha\.c?js$/, "./for_mocha.cjs"],
];

const { load } = Module.prototype;
Module.prototype.load = function (file) {
  load.call(this, file);
  for (const [pattern, hook] of HOOKS) if (pattern.test(file)) require(hook).install(this);
};

if (/\/(\.bin\/vitest|vitest\/vitest\.mjs|vitest\/dist\/cli\.js)$/.test(process.argv[1])) {
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  const shown = process.argv.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=default"];
  process.argv.splice(end, 0, ...shown, `--reporter=${__dirname}/for_vitest.mjs`);
}

require("./for_node.cjs").install();
