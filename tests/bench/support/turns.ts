/** The turns that any agent can be timed on. Each checks that the work was done. */

import { expect } from "vitest";
import type { Agent } from "./agents";
import { median, repeat } from "./figures";
import { makeProject, type Project } from "./project";

export const upTo = (count: number) => [...Array(count).keys()];

export async function readAll(project: Project, files: number) {
  const turn = await project.turn(upTo(files).map(project.read));
  expect(new Set(turn.lastRequest.match(/# Module \d+\./g)).size).toBe(files);
  return { ...turn, lastStepMs: median(turn.stepsMs.slice(-20)) };
}

/** The first is with a new home. */
export async function starts(agent: Agent, rounds: number) {
  const project = await makeProject(50, agent);
  return repeat(rounds, async () => (await project.turn([])).startMs);
}

export async function readTurns(agent: Agent, rounds: number) {
  const project = await makeProject(50, agent);
  return repeat(rounds, () => readAll(project, 50));
}

export async function editSteps(agent: Agent, rounds: number) {
  const project = await makeProject(20, agent);
  const turns = await repeat(rounds, (round) =>
    project.turn([...upTo(20).map(project.read), ...upTo(20).map((file) => project.edit(file, round))]),
  );
  for (const file of upTo(20)) expect(project.text(file)).toContain(`limit_${file} = ${rounds}`);
  return turns.flatMap((turn) => turn.stepsMs.slice(20));
}

export async function lastSteps(agent: Agent, rounds: number) {
  const project = await makeProject(500, agent);
  return repeat(rounds, async () => (await readAll(project, 500)).lastStepMs);
}
