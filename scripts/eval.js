// Gives small jobs to a real model, and has a program judge each. See docs/small-models.md.

import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { attempt } from "../tests/eval/attempt.js";
import { JOBS } from "../tests/eval/jobs.js";
import { isInstalled } from "../tests/eval/judging.js";
import { report } from "../tests/eval/report.js";
import { fail, run } from "./run.js";

const FOR_BELAY = ["provider", "model", "base-url", "context-window"];
const USAGE = `npm run eval -- [--provider ACCOUNT --model ID] [--base-url URL] [--context-window TOKENS]
  [--again] [--minutes PER_JOB] [--belay PROGRAM | --agent PROGRAM] [tuning | aside | part of a job's name]...`;

const { values, positionals } = readArguments();
const isChosen = (job) => positionals.some((word) => job.set === word || job.name.includes(word));
const jobs = positionals.length === 0 ? JOBS : JOBS.filter(isChosen);
if (jobs.length === 0) fail(`No job has such a name. They are:\n${JOBS.map((job) => job.name).join("\n")}`);
const minutes = Number(values.minutes ?? 15);
if (!(minutes > 0 && minutes <= 1440)) fail("--minutes must be a number above 0, and at most 1440.");
if (!values.belay && !values.agent) run("cargo", "build", "--locked", "--workspace", "--bin", "belay");

const setUp = {
  agent: values.agent && fromCaller(values.agent),
  belay: values.belay ? fromCaller(values.belay) : resolve("target/debug/belay"),
  flags: FOR_BELAY.filter((name) => values[name]).flatMap((name) => [`--${name}`, values[name]]),
  settingsFile: join(usersHome(), "settings.json"),
};
const folder = join("target", "eval", runName());
const resultsFile = join(folder, "results.jsonl");
mkdirSync(folder, { recursive: true });
const results = earlierResults();
const scratch = mkdtempSync(join(tmpdir(), "belay-eval-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => fail("\nStopped. Run the same command to go on."));

for (const job of jobs) {
  if (job.needs && !isInstalled(job.needs)) {
    console.log(`skipped  ${job.name}: ${job.needs} is not installed`);
    continue;
  }
  if (values.again || !results.has(job.name)) await measure(job);
  const { solved, failure } = results.get(job.name);
  console.log(solved ? `solved   ${job.name}` : `failed   ${job.name}: ${failure}`);
}
console.table(report(jobs, results));
console.log(`Each job's output is in ${folder}.`);

async function measure(job) {
  const { result, log } = await attempt(job, { ...setUp, scratch, minutes }).catch((error) =>
    fail(`${job.name} could not be run: ${error.message}\nMend that, and run the same command to go on.`),
  );
  writeFileSync(join(folder, `${job.name.replace("/", "-")}.log`), log);
  appendFileSync(resultsFile, `\n${JSON.stringify(result)}`);
  results.set(job.name, result);
}

function readArguments() {
  const texts = [...FOR_BELAY, "minutes", "belay", "agent"].map((name) => [name, { type: "string" }]);
  try {
    return parseArgs({ options: { ...Object.fromEntries(texts), again: { type: "boolean" } }, allowPositionals: true });
  } catch (error) {
    fail(`${error.message}\n${USAGE}`);
  }
}

function fromCaller(path) {
  return resolve(process.env.INIT_CWD ?? ".", path);
}

function usersHome() {
  const data = {
    win32: process.env.LOCALAPPDATA,
    darwin: join(homedir(), "Library", "Application Support"),
  };
  const usual = data[process.platform] ?? (process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"));
  return process.env.BELAY_HOME || join(usual, "belay");
}

/** A run goes on only with the same program, model and settings, so that one table never mixes two. */
function runName() {
  const program = setUp.agent ?? setUp.belay;
  if (!existsSync(program)) fail(`${program} does not exist. Give the path of a program.`);
  const variables = Object.entries(process.env).filter(([name]) =>
    /^BELAY_(PROVIDER|MODEL)$|_BASE_URL$|^AZURE_OPENAI_ENDPOINT$/.test(name),
  );
  const hash = createHash("sha256").update(JSON.stringify([setUp.flags, variables.sort()]));
  for (const file of [program, setUp.settingsFile].filter(existsSync)) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 12);
}

/** A line that a kill cut short is left out, so its job is run again. */
function earlierResults() {
  const lines = existsSync(resultsFile) ? readFileSync(resultsFile, "utf8").split("\n") : [];
  const whole = lines.filter((line) => line.endsWith("}")).map((line) => JSON.parse(line));
  return new Map(whole.map((result) => [result.job, result]));
}
