import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { run } from "./run.js";

const FORMULAS = ["coreutils", "gnu-sed"];

/** The tests change files with `sed -i`, `mv -T` and the like, which macOS's own tools read in another way. */
export function putGnuToolsFirst() {
  run("brew", "install", "--quiet", ...FORMULAS);
  const prefix = execFileSync("brew", ["--prefix"], { encoding: "utf8" }).trim();
  const folders = FORMULAS.map((formula) => join(prefix, "opt", formula, "libexec", "gnubin"));
  process.env.PATH = [...folders, process.env.PATH].join(delimiter);
}
