// What jobs are made of. A judge gets the folder and the agent's last words, and throws unless the job is done.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RUN_LIMIT_MS = 20_000;

export const lines = (...all) => `${all.join("\n")}\n`;
export const crlf = (text) => text.replaceAll("\n", "\r\n");
export const latin1 = (text) => Buffer.from(text, "latin1");
export const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function isInstalled(program) {
  return spawnSync(program, ["--version"], { timeout: RUN_LIMIT_MS }).error === undefined;
}

/** What a judge can look at. */
export function outcome(folder, job, answer) {
  const bytes = (path) => readFileSync(join(folder, path));
  const run = (program, ...args) => {
    // The code is a model's, so it gets none of the user's keys.
    const env = { PATH: process.env.PATH, PYTHONDONTWRITEBYTECODE: "1" };
    const ran = spawnSync(program, args, { cwd: folder, env, encoding: "utf8", timeout: RUN_LIMIT_MS });
    assert.equal(ran.status, 0, `${program} failed: ${ran.error ?? ran.stderr.trim().split("\n").at(-1)}`);
    return ran.stdout.trim();
  };
  const holds = (path, content) => assert.ok(bytes(path).equals(Buffer.from(content)), `${path} has other bytes`);
  const untouched = (...paths) => {
    for (const path of paths) holds(path, job.files[path]);
  };
  return {
    text: (path) => bytes(path).toString(),
    run,
    holds,
    untouched,
    python: (code) => run("python3", "-c", code),
    node: (code) => run("node", "--input-type=module", "--eval", code),
    compiled: (...sources) => {
      run("cc", "-Werror=implicit-function-declaration", "-o", "judged", ...sources);
      return run("./judged");
    },
    /** The answer has the right thing and not the wrong one, and no file was changed for it. */
    answered: (right, wrong) => {
      assert.match(answer, right);
      assert.doesNotMatch(answer, wrong);
      untouched(...Object.keys(job.files));
    },
    lacks: (word) => {
      for (const path of Object.keys(job.files)) assert.ok(!bytes(path).includes(word), `${path} still has ${word}`);
    },
  };
}

/** Null if the job is done, and else why not. */
export function verdict(folder, job, answer) {
  try {
    job.judge(outcome(folder, job, answer));
    return null;
  } catch (error) {
    return error.message.replace(/\s+/g, " ").slice(0, 200);
  }
}
