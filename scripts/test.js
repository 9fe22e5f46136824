import { putGnuToolsFirst } from "./gnu-tools.js";
import { run, tool } from "./run.js";
import { FOR_THE_TESTS, installNpmPackages, setUp } from "./setup.js";

setUp(FOR_THE_TESTS);
if (process.platform === "darwin") putGnuToolsFirst();
installNpmPackages("tests/servers");
tool("biome", "ci", "--error-on-warnings");
tool("tsc", "--project", "ui");
tool("vitest", "run", "--root", "ui");
run("node", "--test", "tests/eval/judges.test.js");
// The desktop crate embeds ui/dist, so Rust's checks come after this.
tool("vite", "build", "ui");
run("cargo", "fmt", "--all", "--check");
// Clippy lints Belay's crates as it builds them, since `cargo clippy` would compile every dependency a second time.
process.env.RUSTC_WORKSPACE_WRAPPER = "clippy-driver";
process.env.CLIPPY_ARGS = "-Dwarnings";
// Built apart from the tests, the programs would get other features of some dependencies, and share no crate with them.
run("cargo", "build", "--locked", "--workspace", "--bins", "--tests", "--examples", "--bench=*");
run("cargo", "test", "--locked", "--workspace", "--no-fail-fast");
if (process.platform === "linux") {
  tool("vitest", "run", "--root", "tests/e2e", "--project", "tests");
} else {
  console.log("\nSKIPPED: the end-to-end tests, which drive the window on Linux only.");
}
