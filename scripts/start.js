import { resolve } from "node:path";
import { run, tool } from "./run.js";
import { FOR_THE_APP, setUp } from "./setup.js";

// `npm start -- FOLDER` means a folder as seen from where npm was called.
const inFull = (folder) => (/^(ssh|via):\/\//.test(folder) ? folder : resolve(process.env.INIT_CWD ?? "", folder));
const folders = process.argv.slice(2).map(inFull);

setUp(FOR_THE_APP);
tool("vite", "build", "ui");
// Both programs, since the window sends `belay` to another machine that has none.
run("cargo", "build", "--locked", "--workspace", "--bins");
run(resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug", "belay-desktop"), ...folders);
