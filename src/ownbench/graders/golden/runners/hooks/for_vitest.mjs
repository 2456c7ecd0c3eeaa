// Vitest: a reporter, which startup.cjs names on the command line.
import { createRequire } from "node:module";

const { claim } = createRequire(import.meta.url)("./report.cjs");

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.add = claim();
  }

  // Before Vitest 3.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    for (const file of this.vitest.state.getFiles()) {
      if (file.result?.errors?.length) this.add("failed", file.filepath);
      this.addTests(file, file.filepath, [], false);
    }
  }

  addTests(suite, path, titles, broken) {
    // A suite has errors of its own when one of its hooks fails.
    broken ||= Boolean(suite.result?.errors?.length);
    for (const task of suite.tasks) {
      if (task.tasks) this.addTests(task, path, [...titles, task.name], broken);
      else this.add(broken ? "failed" : status(task), path, [...titles, task.name]);
    }
  }
}

function status({ mode, result, fails }) {
  if (["skip", "todo"].includes(result?.state ?? mode)) return "skipped";
  if (result?.state !== "pass") return "failed";
  return fails ? "skipped" : "passed";
}
