/** What a chat costs. Each case checks that the work was done, and asserts nothing about time. */

import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { BELAY } from "./support/agents";
import { median, repeat, report } from "./support/figures";
import { words } from "./support/model";
import { command, makeProject, program } from "./support/project";
import { editSteps, lastSteps, readAll, readTurns, starts, upTo } from "./support/turns";

test("size", () => {
  const bytes = statSync(program("belay")).size + statSync(program("belay-desktop")).size;
  report("installed size, both programs", bytes / 2 ** 20, "MiB");
});

test("start", async () => {
  const [first, ...later] = await starts(BELAY, 22);
  report("start to first request", median(later), "ms");
  report("  with a new home", first, "ms");
});

test("reads", async () => {
  const turns = await readTurns(BELAY, 7);
  report("a read step", median(turns.flatMap((turn) => turn.stepsMs)), "ms");
  report("peak memory, 50 reads", median(turns.map((turn) => turn.peakMib)), "MiB");
});

test("edits", async () => {
  report("an edit step", median(await editSteps(BELAY, 5)), "ms");
});

test("sandboxed commands", async () => {
  const args = BELAY.args.map((word) => (word === "full" ? "auto" : word));
  const programs = [BELAY.program, process.env.BELAY_EARLIER].filter((path) => path !== undefined);
  const projects = await Promise.all(programs.map((program) => makeProject(20, { ...BELAY, program, args })));
  const rounds = await repeat(9, async () => {
    const times: number[][] = [];
    for (const project of projects) {
      const turn = await project.turn(upTo(20).map((at) => command(`echo $((${at} + 1000))`)));
      expect(turn.lastRequest).toContain("1019");
      times.push([turn.stepsMs[0], median(turn.stepsMs.slice(1))]);
    }
    return times;
  });
  for (const [at, name] of ["a chat's first sandboxed command", "  each later one"].entries()) {
    const [now, earlier] = programs.map((_, which) => median(rounds.map((times) => times[which][at])));
    report(name, now, "ms", ...(earlier === undefined ? [] : [["BELAY_EARLIER", earlier] as [string, number]]));
  }
});

test("long chat", async () => {
  report("steps 480 to 500 of a chat", median(await lastSteps(BELAY, 3)), "ms");
});

test("growth in steps", async () => {
  const project = await makeProject(5_000);
  const [usual, large] = [await readAll(project, 500), await readAll(project, 5_000)];
  report("the request at step 5,000", large.lastRequest.length / 1e6, "MB", [
    "step 500",
    usual.lastRequest.length / 1e6,
  ]);
  report("  the step", large.lastStepMs, "ms", ["step 500", usual.lastStepMs]);
  report("  peak memory", large.peakMib, "MiB", ["step 500", usual.peakMib]);
});

test("growth in chats", async () => {
  const project = await makeProject(1);
  const add = async (more: number, all: number) => {
    const turns = (await repeat(more, () => project.turn([]))).slice(-21);
    const lists = await repeat(11, () => project.time(program("belay"), "chats"));
    expect(lists[0].output.trim().split("\n")).toHaveLength(all);
    return [turns.map((turn) => turn.startMs), lists.map((list) => list.ms), turns.map((turn) => turn.peakMib)].map(
      median,
    );
  };
  const [usual, large] = [await add(100, 100), await add(900, 1_000)];
  report("start to first request with 1,000 chats", large[0], "ms", ["100 chats", usual[0]]);
  report("  listing them", large[1], "ms", ["100 chats", usual[1]]);
  report("  peak memory", large[2], "MiB", ["100 chats", usual[2]]);
});

test("growth in tokens", async () => {
  const project = await makeProject(1);
  const stream = async (tokens: number) => {
    const turn = await project.turn([
      words(upTo(tokens).map((at) => ` ${(at % 46_656).toString(36)}`)) + project.read(0),
    ]);
    expect(turn.lastRequest.length).toBeGreaterThan(tokens * 3);
    return turn;
  };
  const [usual, large] = [await stream(100_000), await stream(1_000_000)];
  report("a reply of 1,000,000 tokens", large.stepsMs[0], "ms", ["100,000", usual.stepsMs[0]]);
  report("  peak memory", large.peakMib, "MiB", ["100,000", usual.peakMib]);
});
