/** Large workspaces, beside ripgrep and git. */

import { expect, test } from "vitest";
import { median, repeat, report } from "./support/figures";
import { command, makeProject, type Project, path, search } from "./support/project";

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

/** The first command waits until the journal has copied the workspace. */
async function change(project: Project) {
  const commands = Array.from({ length: 12 }, (_, at) => command(`echo line_${at} >> ${path(at)}`));
  const { stepsMs, peakMib } = await project.turn([...commands, project.read(20), project.edit(20, 0)]);
  expect([project.text(11), project.text(20)].join()).toMatch(/line_11.*limit_20 = 1/s);
  return { firstLookMs: stepsMs[0], commandMs: median(stepsMs.slice(1, 12)), editMs: stepsMs[13], peakMib };
}

test("search", async () => {
  const project = await makeProject(50_000);
  project.time("git", "init", "--quiet");
  const add = project.time("git", "add", "--all");
  project.time("git", "-c", "user.name=Bench", "-c", "user.email=", "-c", "gc.auto=0", "commit", "-qm", "All");
  project.time("sync");
  const changed = await change(project);
  const status = median(await repeat(7, () => project.time("git", "status", "--short").ms));
  const found = await searchBoth(project, 50_000, 11);
  report("search in 50,000 files", found.belay, "ms", ["rg", found.rg]);
  report("  the journal's first look", changed.firstLookMs, "ms", ["git add", add.ms]);
  report("  a command step", changed.commandMs, "ms", ["git status", status]);
  report("  an edit step", changed.editMs, "ms");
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
