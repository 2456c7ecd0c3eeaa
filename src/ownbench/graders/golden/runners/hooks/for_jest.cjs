// Jest: one more reporter, after those that the project chose.
"use strict";
const { claim } = require("./report.cjs");

const STATUSES = { passed: "passed", failed: "failed" };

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
    for (const { status, ancestorTitles, title } of testResults) {
      // An error in afterAll is laid on the file, not on the tests that it served.
      this.add(testExecError ? "failed" : STATUSES[status] || "skipped", path, [...ancestorTitles, title]);
    }
    if (testExecError) this.add("failed", path);
    this.add("ended", path);
  }

  onRunComplete() {}

  getLastError() {}
};
