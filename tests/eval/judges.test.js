import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { JOBS } from "./jobs.js";
import { isInstalled, verdict, writeFiles } from "./judging.js";

for (const job of JOBS) {
  const skip = job.needs && !isInstalled(job.needs) && `${job.needs} is not installed`;
  test(`${job.name} fails as it is given, and passes once it is solved`, { skip }, (context) => {
    const folder = mkdtempSync(join(tmpdir(), "belay-judge-"));
    context.after(() => rmSync(folder, { recursive: true }));
    writeFiles(folder, job.files);
    assert.notEqual(verdict(folder, job, "Done."), null);
    writeFiles(folder, job.solution ?? {});
    assert.equal(verdict(folder, job, job.answer ?? "Done."), null);
  });
}
