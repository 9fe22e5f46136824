import { run, tool } from "./run.js";
import { FOR_THE_APP, setUp } from "./setup.js";

setUp(FOR_THE_APP);
tool("vite", "build", "ui");
run("cargo", "build", "--locked", "--release", "--workspace");
console.log("\nBuilt target/release/belay and target/release/belay-desktop.");
