/** Belay beside each peer that is on the PATH, on the same files and the same script. */

import { spawnSync } from "node:child_process";
import { afterAll, test } from "vitest";
import { type Agent, BELAY, PEERS } from "./support/agents";
import { median, report } from "./support/figures";
import { makeProject } from "./support/project";
import { type Comparison, type Figure, table } from "./support/table";
import { editSteps, lastSteps, readTurns, starts } from "./support/turns";

async function measure(agent: Agent): Promise<Figure[]> {
  const reads = await readTurns(agent, 3);
  return [
    { what: "start to first request", value: median((await starts(agent, 6)).slice(1)), unit: "ms" },
    { what: "a read step", value: median(reads.flatMap((turn) => turn.stepsMs)), unit: "ms" },
    { what: "an edit step", value: median(await editSteps(agent, 3)), unit: "ms" },
    { what: "steps 480 to 500 of a chat", value: median(await lastSteps(agent, 1)), unit: "ms" },
    { what: "memory after 50 reads", value: median(reads.map((turn) => turn.endMib)), unit: "MiB" },
  ];
}

async function nameAndVersion(agent: Agent) {
  const { output } = (await makeProject(0, agent)).time(agent.program, "--version");
  return `${agent.name} ${output.match(/\d+(\.\d+)+/)?.[0] ?? "of an unknown version"}`;
}

const comparisons: Comparison[] = [];

for (const peer of PEERS) {
  test.skipIf(spawnSync("which", [peer.program]).status !== 0)(`peers: ${peer.program}`, async () => {
    const name = await nameAndVersion(peer);
    const [ours, theirs] = [await measure(BELAY), await measure(peer)];
    for (const [at, { what, value, unit }] of ours.entries()) report(what, value, unit, [name, theirs[at].value]);
    comparisons.push({ peer: name, ours, theirs });
  });
}

afterAll(() => {
  if (comparisons.length > 0) process.stdout.write(`\n${table(comparisons)}\n`);
});
