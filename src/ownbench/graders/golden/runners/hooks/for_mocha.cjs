// Mocha: listeners on its runner, beside the project's reporter.
"use strict";
const { resolve } = require("path");
const { claim } = require("./report.cjs");

exports.install = ({ exports: Mocha }) => {
  const reports = new WeakMap();

  // Files are loaded before there is a runner, and one that throws ends the run.
  const open = (mocha) => {
    if (!reports.has(mocha)) {
      const add = mocha.isWorker ? () => {} : claim();
      reports.set(mocha, add);
      mocha.suite.on("pre-require", (_, file) => add("started", resolve(file)));
      mocha.suite.on("post-require", (_, file) => add("ended", resolve(file)));
    }
    return reports.get(mocha);
  };

  for (const name of ["loadFiles", "loadFilesAsync", "run"]) {
    const method = Mocha.prototype[name];
    Mocha.prototype[name] = function (...given) {
      const add = open(this);
      const result = method.apply(this, given);
      if (name === "run") listen(result, add);
      return result;
    };
  }
};

function listen(runner, add) {
  const note = (event) => (test) => add(event, test.file, test.titlePath());
  // A test that is retried starts many times, and one that is pending may end without starting.
  const running = new Set();
  const key = (test) => `${test.file} ${test.fullTitle()}`;
  runner.on("test", (test) => {
    if (!running.has(key(test))) note("started")(test);
    running.add(key(test));
  });
  runner.on("test end", (test) => running.delete(key(test)) && note("ended")(test));
  runner.on("pending", note("skipped"));
  const passed = [];
  runner.on("pass", (test) => {
    passed.push(test);
    note("passed")(test);
  });
  runner.on("fail", (failed) => {
    if (failed.type !== "hook") return failed.titlePath && note("failed")(failed);
    if (failed.parent?.eachTest) return failed.parent.eachTest(note("failed"));
    // With --parallel a hook arrives without its suite's tests, so they are known only by their titles.
    const suite = failed.titlePath().slice(0, -1);
    const served = (test) =>
      test.file === failed.file && suite.every((title, at) => test.titlePath()[at] === title);
    [failed, ...passed.filter(served)].forEach(note("failed"));
  });
}
