// The file of events, as in report.py.
"use strict";
const { openSync, writeSync } = require("fs");
const { stringify } = JSON;

const VARIABLE = "OWNBENCH_TEST_EVENTS";

// Gives a function that adds an event. In a runner that a test started, that function does nothing.
exports.claim = () => {
  const path = process.env[VARIABLE];
  if (!path) return () => {};
  delete process.env[VARIABLE];
  const file = openSync(path, "a");
  return (event, source, titles = []) => {
    writeSync(file, `${stringify([event, source || "", titles.join(" > ")])}\n`);
  };
};
