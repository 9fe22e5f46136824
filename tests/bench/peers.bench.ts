/** Belay beside each peer that is on the PATH, on the same files and the same script. */

import { spawnSync } from "node:child_process";
import { test } from "vitest";
import { type Agent, BELAY, PEERS } from "./support/agents";
import { median, report } from "./support/figures";
import { editSteps, lastSteps, readTurns, starts } from "./support/turns";

async function measure(agent: Agent) {
  const reads = await readTurns(agent, 3);
  return [
    ["start to first request", median((await starts(agent, 6)).slice(1)), "ms"],
    ["a read step", median(reads.flatMap((turn) => turn.stepsMs)), "ms"],
    ["memory after 50 reads", median(reads.map((turn) => turn.endMib)), "MiB"],
    ["an edit step", median(await editSteps(agent, 3)), "ms"],
    ["steps 480 to 500 of a chat", median(await lastSteps(agent, 1)), "ms"],
  ] as const;
}

for (const peer of PEERS) {
  test.skipIf(spawnSync("which", [peer.program]).status !== 0)(`peers: ${peer.program}`, async () => {
    const [ours, theirs] = [await measure(BELAY), await measure(peer)];
    for (const [at, [what, value, unit]] of ours.entries()) report(what, value, unit, [peer.program, theirs[at][1]]);
  });
}
