import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { makeDeb, makeRpm, makeWithTauri, RELEASE, STATIC } from "./installers.js";
import { run, tool } from "./run.js";
import { FOR_THE_PACKAGES, setUp } from "./setup.js";

const BUILD = ["cargo", "build", "--locked", "--release", "--workspace"];

setUp(FOR_THE_PACKAGES);
tool("vite", "build", "ui");
if (process.platform === "linux") buildForLinux();
else run(...BUILD);
console.log(`\nBuilt belay and belay-desktop in ${RELEASE}.`);
if (process.platform === "linux") {
  makeDeb();
  makeRpm();
} else {
  makeWithTauri(process.platform === "darwin" ? "dmg" : "nsis");
}

/** Also makes the static `belay`, which the window sends to other machines. */
function buildForLinux() {
  rmSync(STATIC, { force: true });
  const library = spawnSync("cc", ["-print-file-name=libc.a"], { encoding: "utf8" }).stdout ?? "";
  if (!isAbsolute(library)) {
    console.log("No belay-static is made: that needs the static C library, which Fedora calls glibc-static.");
    return run(...BUILD);
  }
  // Cargo knows nothing of the second program, so it must find the first one missing.
  run("cargo", "clean", "--release", "--package", "belay-cli");
  run("env", `RUSTC_WRAPPER=${resolve("scripts/link-static.sh")}`, `BELAY_STATIC=${STATIC}`, ...BUILD);
  run(STATIC, "--version");
}
