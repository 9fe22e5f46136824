// The walks through undo, the fault campaign, the fuzzers and the trials of edits at length.
// The seed is new unless BELAY_SEED gives one.

import { randomInt } from "node:crypto";
import { run, tool } from "./run.js";
import { FOR_THE_TESTS, setUp } from "./setup.js";

process.env.BELAY_SEED ??= String(randomInt(2 ** 32));
process.env.BELAY_WALKS ??= "10000";
process.env.BELAY_TANGLES ??= "2000";
process.env.BELAY_FAULT_CASES ??= "100";
process.env.BELAY_KILL_AT_EACH_WRITE ??= "1";
process.env.BELAY_FUZZ_SECONDS ??= "180";
process.env.BELAY_EDIT_CALLS ??= "10000";
process.env.BELAY_REPLAYS ??= "10000";
process.env.BELAY_SHELL_LINES ??= "100000";

setUp(FOR_THE_TESTS);
tool("vite", "build", "ui");
console.log(`\nBELAY_SEED=${process.env.BELAY_SEED}`);
const journal = ["--profile", "long", "--package", "belay-journal", "--test", "journal"];
run("cargo", "test", "--locked", ...journal, "--", "--nocapture", "walks::");
run(
  "cargo",
  "test",
  "--locked",
  "--workspace",
  "--test",
  "cli",
  "--",
  "faults::",
  "losing::kills::",
  "random_commands",
);
run("cargo", "test", "--locked", "--workspace", "--test", "fuzz", "--", "--nocapture");
run("cargo", "test", "--locked", "--workspace", "--test", "workspace", "--", "--nocapture", "placement::", "replays::");
run("cargo", "test", "--locked", "--package", "belay-shell", "--lib", "--", "--nocapture", "comparison::");
// Last, since about one tangle in a thousand fails: see "What stays, and why" in docs/undo.md.
run("cargo", "test", "--locked", ...journal, "--", "--nocapture", "moves::");
