import { run, tool } from "./run.js";
import { FOR_THE_TESTS, installNpmPackages, setUp } from "./setup.js";

setUp(FOR_THE_TESTS);
installNpmPackages("tests/servers");
tool("biome", "ci", "--error-on-warnings");
tool("tsc", "--project", "ui");
tool("vitest", "run", "--root", "ui");
run("node", "--test", "tests/eval/judges.test.js");
// The desktop crate embeds ui/dist, so Rust's checks come after this.
tool("vite", "build", "ui");
run("cargo", "fmt", "--all", "--check");
run("cargo", "clippy", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings");
run("cargo", "test", "--locked", "--workspace", "--no-fail-fast");
if (process.platform === "linux") {
  run("cargo", "build", "--locked", "--workspace", "--bin", "belay-desktop");
  tool("vitest", "run", "--root", "tests/e2e", "--project", "tests");
} else {
  console.log("\nSKIPPED: the end-to-end tests, which drive the window on Linux only.");
}
