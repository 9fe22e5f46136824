/** Large workspaces, beside ripgrep and git. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { median, repeat, report } from "./support/figures";
import { command, makeProject, type Project, path, program, search } from "./support/project";

/** Each search is the first step of a new process, which is still taking its first look at the workspace. */
async function searchBoth(project: Project, files: number, rounds: number) {
  const pattern = `Module +${files - 1}\\.`;
  const pairs = await repeat(rounds, async () => {
    const [bare, turn] = [project.time("rg", "--line-number", pattern, "."), await project.turn([search(pattern)])];
    for (const found of [bare.output, turn.lastRequest]) expect(found).toContain(path(files - 1));
    return { rg: bare.ms, belay: turn.stepsMs[0] };
  });
  return { rg: median(pairs.map((pair) => pair.rg)), belay: median(pairs.map((pair) => pair.belay)) };
}

/** The first command that writes waits until the journal has copied the workspace. */
async function change(project: Project) {
  const commands = Array.from({ length: 12 }, (_, at) => command(`echo line_${at} >> ${path(at)}`));
  const { stepsMs, peakMib } = await project.turn([...commands, project.read(20), project.edit(20, 0)]);
  expect([project.text(11), project.text(20)].join()).toMatch(/line_11.*limit_20 = 1/s);
  return { firstLookMs: stepsMs[0], commandMs: median(stepsMs.slice(1, 12)), editMs: stepsMs[13], peakMib };
}

/** Gives the run of `git add`. */
function commitAll(project: Project) {
  project.time("git", "init", "--quiet");
  const add = project.time("git", "add", "--all");
  project.time("git", "-c", "user.name=Bench", "-c", "user.email=", "-c", "gc.auto=0", "commit", "-qm", "All");
  project.time("sync");
  return add;
}

function emptyTheHome(project: Project) {
  rmSync(join(project.root, "../.local/share/belay"), { recursive: true });
}

test("search", async () => {
  const project = await makeProject(50_000);
  const add = commitAll(project);
  const listing = await project.turn([command("ls")]);
  expect(listing.lastRequest).toContain("p49");
  emptyTheHome(project);
  const changed = await change(project);
  const status = median(await repeat(7, () => project.time("git", "status", "--short").ms));
  const found = await searchBoth(project, 50_000, 11);
  report("search in 50,000 files", found.belay, "ms", ["rg", found.rg]);
  report("  the journal's first look", changed.firstLookMs, "ms", ["git add", add.ms]);
  report("  an `ls` during that look", listing.stepsMs[0], "ms");
  report("  a command step", changed.commandMs, "ms", ["git status", status]);
  report("  an edit step", changed.editMs, "ms");
});

test("undo", async () => {
  const project = await makeProject(4_000);
  commitAll(project);
  const rounds = await repeat(7, async () => {
    await project.turn([command("rm -r p0 p1 p2 p3")]);
    project.time("sync");
    const belay = project.time(program("belay"), "undo");
    expect([belay.output.match(/^restored/gm)?.length, project.time("git", "status", "-s").output]).toEqual([
      4_000,
      "",
    ]);
    emptyTheHome(project);
    project.time("sh", "-c", "rm -r p0 p1 p2 p3 && sync");
    return { belay: belay.ms, git: project.time("sh", "-c", "git checkout --quiet . && sync").ms };
  });
  const git = median(rounds.map((round) => round.git));
  report("undo of 4,000 deleted files", median(rounds.map((round) => round.belay)), "ms", ["git checkout", git]);
});

test("growth in files", async () => {
  const measure = async (files: number) => {
    const project = await makeProject(files);
    return { ...(await change(project)), ...(await searchBoth(project, files, 3)) };
  };
  const [usual, large] = [await measure(50_000), await measure(500_000)];
  report("search in 500,000 files", large.belay, "ms", ["50,000", usual.belay]);
  report("  the same by rg", large.rg, "ms", ["50,000", usual.rg]);
  report("  the journal's first look", large.firstLookMs, "ms", ["50,000", usual.firstLookMs]);
  report("  a command step", large.commandMs, "ms", ["50,000", usual.commandMs]);
  report("  peak memory", large.peakMib, "MiB", ["50,000", usual.peakMib]);
});
