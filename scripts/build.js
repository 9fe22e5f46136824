import { makeDeb, makeWithTauri, RELEASE } from "./installers.js";
import { run, tool } from "./run.js";
import { FOR_THE_APP, setUp } from "./setup.js";

setUp(FOR_THE_APP);
tool("vite", "build", "ui");
run("cargo", "build", "--locked", "--release", "--workspace");
console.log(`\nBuilt belay and belay-desktop in ${RELEASE}.`);
if (process.platform === "linux") makeDeb();
else makeWithTauri(process.platform === "darwin" ? "dmg" : "nsis");
