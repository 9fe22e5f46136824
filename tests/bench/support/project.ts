/** A generated workspace, and an agent in it. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { BELAY } from "./agents";
import { memory, sessionMib } from "./figures";
import { call, type Exchange, startModel } from "./model";

export const program = (name: string) => join(process.env.BELAY_RELEASE ?? "", name);

/** 50 files in a folder, 20 folders in a package. */
export const path = (file: number) => `p${Math.floor(file / 1000)}/d${Math.floor(file / 50) % 20}/m${file}.py`;

/** About 1 kB. */
function source(file: number) {
  const name = (at: number) => (Math.imul(file * 20 + at, 0x9e3779b1) >>> 0).toString(16);
  const functions = Array.from({ length: 20 }, (_, at) => `def f_${name(at)}(x):\n    return x * ${at} + ${file}\n`);
  return `# Module ${file}.\nlimit_${file} = 0\n\n${functions.join("\n")}`;
}

export const search = (pattern: string) => call("search_files", { pattern });
export const command = (command: string) => call("execute_command", { command });

export type Project = Awaited<ReturnType<typeof makeProject>>;

export async function makeProject(files: number, agent = BELAY) {
  const folder = mkdtempSync(join(tmpdir(), "belay-bench-"));
  onTestFinished(() => void execFileSync("rm", ["-rf", folder]));
  const root = join(folder, "work");
  const model = await startModel();
  const setUp = agent.setUp(model.url);
  const env = { PATH: process.env.PATH, HOME: folder, SHELL: "/bin/bash", ...setUp.env };
  for (const [name, text] of Object.entries(setUp.files ?? {})) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  mkdirSync(root);
  for (let file = 0; file < files; file++) {
    if (file % 50 === 0) mkdirSync(dirname(join(root, path(file))), { recursive: true });
    writeFileSync(join(root, path(file)), source(file));
  }
  // Otherwise the first flush that is measured would wait for these files.
  execFileSync("sync", ["--file-system", root]);

  return {
    root,
    env,
    answerWith: model.answerWith,
    text: (file: number) => readFileSync(join(root, path(file)), "utf8"),
    write: (name: string, content: string) => writeFileSync(join(root, name), content),
    read: (file: number) => agent.read(join(root, path(file))),
    edit: (file: number, from: number) =>
      agent.edit(join(root, path(file)), `limit_${file} = ${from}`, `limit_${file} = ${from + 1}`),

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
      let [peakMib, endMib] = [0, 0];
      model.answerWith((exchange) => {
        exchanges.at(-1)?.body.splice(0);
        if (exchanges.push(exchange) <= script.length) return script[exchanges.length - 1];
        [peakMib, endMib] = [memory(child.pid ?? 0, "status", "VmHWM"), sessionMib(child.pid ?? 0)];
        return agent.done;
      });
      const start = performance.now();
      const child = spawn(agent.program, [...agent.args, "Do it."], {
        cwd: root,
        env,
        stdio: "ignore",
        detached: true,
      });
      onTestFinished(() => void child.kill());
      const [status] = await once(child, "exit");
      expect([status, exchanges.length]).toEqual([0, script.length + 1]);
      return {
        startMs: exchanges[0].askedAt - start,
        stepsMs: exchanges.slice(1).map((next, at) => next.askedAt - exchanges[at].answeredAt),
        peakMib,
        endMib,
        lastRequest: String(Buffer.concat(exchanges[script.length].body)),
      };
    },
  };
}
