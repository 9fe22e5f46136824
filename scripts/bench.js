// Measures the programs that `npm run build` made. `npm run bench -- WORDS` picks the cases with those words.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { RELEASE } from "./installers.js";
import { fail, run } from "./run.js";
import { FOR_THE_TESTS, setUp } from "./setup.js";

if (process.platform !== "linux") fail("The benchmarks read /proc, so they run on Linux only.");
if (!existsSync(join(RELEASE, "belay"))) fail(`${RELEASE} has no belay. Run \`npm run build\` first.`);
setUp([...FOR_THE_TESTS, "ripgrep"]);
process.env.BELAY_RELEASE = RELEASE;
const vitest = ["npx", "--no", "--", "vitest", "run", "--root", "tests/bench"];
// With no network but loopback, no peer can call home, or wait for an answer from there.
const offline = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
run(...offline, ...vitest, "--testNamePattern", process.argv.slice(2).join(" "));
