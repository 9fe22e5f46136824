// One job, given to Belay or to another agent in a fresh folder.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { verdict, writeFiles } from "./judging.js";

const MAX_STEPS = 12;
/** These errors are the model's doing. After any other, the job has no result yet. */
const OF_THE_MODEL = ["context_overflow", "limit_reached"];

/** Gives the job's result, and all that the agent printed. It throws if the model could not be asked. */
export async function attempt(job, { scratch, agent, belay, flags, settingsFile, minutes }) {
  // Each job has the same path, so that it costs no agent the server's cache.
  const [folder, home] = [join(scratch, "project"), join(scratch, "home")];
  for (const path of [folder, home]) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(path, { recursive: true });
  }
  writeFiles(folder, job.files);
  if (existsSync(settingsFile)) copyFileSync(settingsFile, join(home, "settings.json"));
  const own = [belay, "run", "--json", "--mode", "auto", "--max-steps", String(MAX_STEPS), ...flags, "--"];
  const started = Date.now();
  const ran = await run([...(agent ? [agent] : own), job.request], folder, home, minutes);
  const seconds = Math.round((Date.now() - started) / 1000);
  const { answer, ...counts } = agent ? { answer: ran.out } : count(ran);
  const failure = verdict(folder, job, answer);
  return { result: { job: job.name, solved: failure === null, failure, seconds, ...counts }, log: ran.out + ran.err };
}

async function run([program, ...args], cwd, home, minutes) {
  const env = { ...process.env, BELAY_HOME: home, PWD: cwd };
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], timeout: minutes * 60_000 });
  const printed = { out: "", err: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    printed.out += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    printed.err += text;
  });
  await once(child, "close");
  return printed;
}

function count({ out, err }) {
  const events = out
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const of = (type) => events.filter((event) => event.type === type);
  const outage = of("error").find((error) => !OF_THE_MODEL.includes(error.code));
  if (outage) throw new Error(outage.message);
  if (of("usage").length === 0)
    throw new Error(of("retry").at(-1)?.message ?? (err.trim() || "No reply came in time."));
  const takeover = of("notice").find(({ notice }) => notice?.type === "fallbackTookOver");
  if (takeover) throw new Error(takeover.text);
  const sum = (field) => of("usage").reduce((total, usage) => total + usage[field], 0);
  const lastStep = events.slice(events.findLastIndex((event) => event.type === "step"));
  const words = lastStep.map((event) => (event.type === "text" ? event.text : (event.display?.result ?? "")));
  return {
    answer: words.join(""),
    steps: of("usage").length,
    inputTokens: sum("inputTokens"),
    cachedTokens: sum("cachedTokens"),
    outputTokens: sum("outputTokens"),
    refusedCalls: of("toolResult").filter((result) => result.error).length,
  };
}
