/** What a chat costs. Each case checks that the work was done, and asserts nothing about time. */

import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { median, repeat, report } from "./support/figures";
import { words } from "./support/model";
import { edit, makeProject, program, read } from "./support/project";

const upTo = (count: number) => [...Array(count).keys()];

async function readAll(project: Awaited<ReturnType<typeof makeProject>>, files: number) {
  const turn = await project.turn(upTo(files).map(read));
  expect(turn.results.filter((text, file) => text.includes(`# Module ${file}.`))).toHaveLength(files);
  return { ...turn, lastStepMs: median(turn.stepsMs.slice(-20)) };
}

test("size", () => {
  const bytes = statSync(program("belay")).size + statSync(program("belay-desktop")).size;
  report("installed size, both programs", bytes / 2 ** 20, "MiB");
});

test("start", async () => {
  const project = await makeProject(50);
  const [first, ...later] = await repeat(22, async () => (await project.turn([])).startMs);
  report("start to first request", median(later), "ms");
  report("  with a new home", first, "ms");
});

test("reads", async () => {
  const project = await makeProject(50);
  const turns = await repeat(7, () => readAll(project, 50));
  report("a read step", median(turns.flatMap((turn) => turn.stepsMs)), "ms");
  report("peak memory, 50 reads", median(turns.map((turn) => turn.peakMib)), "MiB");
});

test("edits", async () => {
  const project = await makeProject(20);
  const edits = (round: number) => project.turn([...upTo(20).map(read), ...upTo(20).map((file) => edit(file, round))]);
  const turns = await repeat(5, edits);
  for (const file of upTo(20)) expect(project.text(file)).toContain(`limit_${file} = 5`);
  report("an edit step", median(turns.flatMap((turn) => turn.stepsMs.slice(20))), "ms");
});

test("long chat", async () => {
  const project = await makeProject(500);
  const turns = await repeat(3, () => readAll(project, 500));
  report("steps 480 to 500 of a chat", median(turns.map((turn) => turn.lastStepMs)), "ms");
});

test("growth in steps", async () => {
  const project = await makeProject(5_000);
  const [usual, large] = [await readAll(project, 500), await readAll(project, 5_000)];
  report("the request at step 5,000", large.lastRequestBytes / 1e6, "MB", ["step 500", usual.lastRequestBytes / 1e6]);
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
    const turn = await project.turn([words(upTo(tokens).map((at) => ` ${(at % 46_656).toString(36)}`)) + read(0)]);
    expect(turn.lastRequestBytes).toBeGreaterThan(tokens * 3);
    return turn;
  };
  const [usual, large] = [await stream(100_000), await stream(1_000_000)];
  report("a reply of 1,000,000 tokens", large.stepsMs[0], "ms", ["100,000", usual.stepsMs[0]]);
  report("  peak memory", large.peakMib, "MiB", ["100,000", usual.peakMib]);
});
