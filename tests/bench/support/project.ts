/** A generated workspace, and the release build of `belay` in it. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { memory } from "./figures";
import { call, type Exchange, startModel } from "./model";

export const program = (name: string) => join(process.env.BELAY_RELEASE ?? "", name);

const OPTIONS = ["--mode", "full", "--max-steps", "10000", "--context-window", "100000000"];

/** 50 files in a folder, 20 folders in a package. */
export const path = (file: number) => `p${Math.floor(file / 1000)}/d${Math.floor(file / 50) % 20}/m${file}.py`;

/** About 1 kB. */
function source(file: number) {
  const name = (at: number) => (Math.imul(file * 20 + at, 0x9e3779b1) >>> 0).toString(16);
  const functions = Array.from({ length: 20 }, (_, at) => `def f_${name(at)}(x):\n    return x * ${at} + ${file}\n`);
  return `# Module ${file}.\nlimit_${file} = 0\n\n${functions.join("\n")}`;
}

export const read = (file: number) => call("read_file", { path: path(file) });
export const search = (pattern: string) => call("search_files", { pattern });
export const command = (command: string) => call("execute_command", { command });
export const edit = (file: number, from: number) =>
  call("replace_in_file", {
    path: path(file),
    edits: [{ old_text: `limit_${file} = ${from}`, new_text: `limit_${file} = ${from + 1}` }],
  });

export async function makeProject(files: number) {
  const folder = mkdtempSync(join(tmpdir(), "belay-bench-"));
  onTestFinished(() => void execFileSync("rm", ["-rf", folder]));
  const root = join(folder, "work");
  const model = await startModel();
  const env = { PATH: process.env.PATH, HOME: folder, BELAY_HOME: join(folder, "home"), ...model.env };
  mkdirSync(root);
  for (let file = 0; file < files; file++) {
    if (file % 50 === 0) mkdirSync(dirname(join(root, path(file))), { recursive: true });
    writeFileSync(join(root, path(file)), source(file));
  }
  // Otherwise the first flush that is measured would wait for these files.
  execFileSync("sync", ["--file-system", root]);

  return {
    text: (file: number) => readFileSync(join(root, path(file)), "utf8"),

    /** Runs a program to its end. */
    time(name: string, ...args: string[]) {
      const start = performance.now();
      const output = execFileSync(name, args, { cwd: root, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
      return { ms: performance.now() - start, output };
    },

    /** One turn, in a new process and a new chat. A step lasts from a reply to the whole of the next request. */
    async turn(replies: string[]) {
      const script = replies.map((reply) => Buffer.from(reply));
      const exchanges: Exchange[] = [];
      let peakMib = 0;
      model.answerWith((exchange) => {
        exchanges.at(-1)?.body.splice(0);
        if (exchanges.push(exchange) > script.length) peakMib = memory(child.pid ?? 0, "status", "VmHWM");
        return script[exchanges.length - 1];
      });
      const start = performance.now();
      const child = spawn(program("belay"), ["run", ...OPTIONS, "Do it."], { cwd: root, env, stdio: "ignore" });
      const [status] = await once(child, "exit");
      expect([status, exchanges.length]).toEqual([0, script.length + 1]);
      const last = exchanges[script.length];
      const messages: { role: string; content: string }[] = JSON.parse(String(Buffer.concat(last.body))).messages;
      return {
        startMs: exchanges[0].askedAt - start,
        stepsMs: exchanges.slice(1).map((next, at) => next.askedAt - exchanges[at].answeredAt),
        peakMib,
        lastRequestBytes: last.bytes,
        results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      };
    },
  };
}
