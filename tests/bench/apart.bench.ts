/** Worktrees beside git's own, and a rehearsal beside a real run. Both go through `belay serve`, as the window does. */

import { spawn } from "node:child_process";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { median, repeat, report } from "./support/figures";
import { command, makeProject, type Project, path, program } from "./support/project";

const FILES = 50_000;

async function committedProject() {
  const project = await makeProject(FILES);
  project.time("git", "init", "--quiet");
  project.time("git", "add", "--all");
  project.time("git", "-c", "user.name=Bench", "-c", "user.email=", "-c", "gc.auto=0", "commit", "-qm", "All");
  return project;
}

function serve({ root, env }: Project) {
  const child = spawn(program("belay"), ["serve"], { cwd: root, env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const lines = on(createInterface(child.stdout), "line");
  const until = async (fits) => {
    for (;;) {
      const message = JSON.parse((await lines.next()).value[0]);
      expect(message.error).toBeUndefined();
      if (fits(message)) return message;
    }
  };
  return {
    child,
    send: (method: string, params: object) =>
      child.stdin.write(
        `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { workspace: root, ...params } })}\n`,
      ),
    event: async (fits) => (await until(({ params }) => params && fits(params.event))).params.event,
  };
}

test("a worktree", async () => {
  const project = await committedProject();
  const pairs = await repeat(5, async (round) => {
    project.time("sync");
    const git = project.time("git", "worktree", "add", "--quiet", `../by-git-${round}`).ms;
    project.time("sync");
    const [client, start] = [serve(project), performance.now()];
    client.send("chat_send", { text: "Do it.", worktree: true });
    await client.event(({ type }) => type === "user");
    const belay = performance.now() - start;
    client.child.kill("SIGKILL");
    return { git, belay };
  });
  expect(project.time("sh", "-c", `cat ../.local/share/belay-worktrees/*/work/${path(FILES - 1)}`).output).toBe(
    project.text(FILES - 1).repeat(pairs.length),
  );
  const [git, belay] = [median(pairs.map((pair) => pair.git)), median(pairs.map((pair) => pair.belay))];
  report("a worktree of 50,000 files is ready", belay, "ms", ["git worktree add", git]);
});

test("a rehearsal", async () => {
  const project = await committedProject();
  const client = serve(project);
  const pairs = await repeat(12, async (round) => {
    const replies = [command(`echo line_${round} >> ${path(round)}`)];
    project.answerWith(() => replies.pop());
    client.send("chat_send", { text: "Do it.", mode: "ask" });
    const { id } = (await client.event(({ type }) => type === "approval")).approval;
    const start = performance.now();
    client.send("approval_answer", { id, answer: { rehearse: true } });
    const { approval } = await client.event((event) => event.approval?.subject.rehearsal.type === "done");
    const rehearsed = performance.now() - start;
    expect(approval.subject.rehearsal.changes.files.map((file) => file.path)).toEqual([path(round)]);
    client.send("approval_answer", { id, answer: { allow: true } });
    const { durationMs } = await client.event(({ type }) => type === "toolResult");
    await client.event(({ type }) => type === "finished");
    return { rehearsed, real: durationMs };
  });
  const [rehearsed, real] = [median(pairs.map((pair) => pair.rehearsed)), median(pairs.map((pair) => pair.real))];
  report("a rehearsal in 50,000 files, until its diff", rehearsed, "ms", ["the command alone", real]);
  report("  what it adds", rehearsed - real, "ms");
});
