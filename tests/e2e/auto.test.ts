import { execSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, command } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

const AUTO = { defaultMode: "auto" };

test("a job's card opens its port, and tells its true state after it wakes the model and after a kill", async () => {
  const { window: first, model, desktop, project, open } = await startChat({ "a.txt": "served" }, AUTO);
  const tools = makeProject(desktop, { "xdg-open": '#!/bin/sh\necho "$1" > "$0.got"\n' }, "tools");
  chmodSync(tools.path("xdg-open"), 0o755);
  desktop.env.PATH = `${tools.root}:${desktop.env.PATH}`;
  await first.kill();
  let window = await open();
  model.script(
    command("python3 -u -m http.server 7743 --bind 127.0.0.1", { background: true }),
    call("manage_job", { id: "1", action: "wait", until: "Serving HTTP" }),
    command("until [ -e go ]; do sleep 0.1; done; exit 3", { background: true }),
    "I will report.",
    "The build failed.",
  );
  await window.say("Go");
  await window.finishes("I will report.");
  await window.press("Port 7743");
  await expect.poll(() => tools.read("xdg-open.got")).toMatch(/^http:\/\/localhost:\d+\/\n$/);
  expect(await (await fetch(`${tools.read("xdg-open.got").trim()}a.txt`)).text()).toBe("served");

  project.write("go", "");
  await window.finishes("A job has ended, so the turn goes on. The build failed.");
  await window.sees("exit 3 exit 3", TRANSCRIPT);
  await window.photograph("jobs");
  await window.kill();
  window = await open();
  await window.press("Go", SIDEBAR);
  await window.sees("ended when Belay quit", TRANSCRIPT);
  await window.sees("exit 3 exit 3", TRANSCRIPT);
});

test("a new host asks once while its command waits, and undo offers the turn's commit", async () => {
  const proxy = createServer((request, reply) => reply.end(`got ${request.url}`)).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  const { window: first, model, desktop, project, open } = await startChat({ "a.txt": "one" }, AUTO);
  await first.kill();
  writeFileSync(join(desktop.home, ".profile"), `export http_proxy=http://127.0.0.1:${proxy.address().port}\n`);
  const git = (line) => execSync(line, { cwd: project.root, env: desktop.env, encoding: "utf8" });
  git("git init -qb main; git config user.name A; git config user.email a@example.com; git add .; git commit -m base");
  const window = await open();
  model.script(
    command("curl -sS http://packages.test/a > a.txt"),
    command("curl -sS http://packages.test/b"),
    command("git commit -qam 'Fetch it'"),
    "Committed.",
  );
  await window.say("Go");
  await window.sees("Let this chat's commands reach packages.test?", APPROVAL);
  await window.sees("curl -sS http://packages.test/a", APPROVAL);
  await window.photograph("host");
  await window.press("Allow until Belay quits");
  await window.finishes("Committed.");
  await window.sees("got http://packages.test/b", TRANSCRIPT);
  await window.sees("'Fetch it' with git access", TRANSCRIPT);

  await window.press("Undo turn", TRANSCRIPT);
  await window.press("Take back 1 commit on main too", DIALOG);
  await window.photograph("undo-commits");
  await window.press("Undo 1 file", DIALOG);
  await window.sees("1 commit taken back.");
  expect([git("git log --format=%s; git status --short"), project.read("a.txt")]).toEqual(["base\n", "one"]);
});
