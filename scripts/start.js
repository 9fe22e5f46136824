import { resolve } from "node:path";
import { run, tool } from "./run.js";
import { FOR_THE_APP, setUp } from "./setup.js";

// `npm start -- FOLDER` means a folder as seen from where npm was called.
const folders = process.argv.slice(2).map((folder) => resolve(process.env.INIT_CWD ?? "", folder));

setUp(FOR_THE_APP);
tool("vite", "build", "ui");
run("cargo", "run", "--locked", "--package", "belay-desktop", "--", ...folders);
