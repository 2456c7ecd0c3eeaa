// Jest: one more reporter, after those that the project chose.
"use strict";
const { claim } = require("./report.cjs");

module.exports = class Reporter {
  static install(configModule) {
    const original = configModule.exports;
    const readConfigs = async (...given) => {
      const configs = await original.readConfigs(...given);
      const reporters = [...(configs.globalConfig.reporters || [["default", {}]]), [__filename, {}]];
      return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
    };
    configModule.exports = { __esModule: true, ...original, readConfigs };
  }

  onRunStart() {
    this.add = this.add || claim();
  }

  onTestStart({ path }) {
    this.add("started", path);
  }

  onTestResult({ path }, { testResults, testExecError }) {
    for (const test of testResults) {
      // An error in afterAll is laid on the file, not on the tests that it served.
      this.add(testExecError ? "failed" : outcome(test), path, [...test.ancestorTitles, test.title]);
    }
    if (testExecError) this.add("failed", path);
    this.add("ended", path);
  }

  onRunComplete() {}

  getLastError() {}
};

function outcome({ status, failing }) {
  return status === "failed" || (status === "passed" && !failing) ? status : "skipped";
}
