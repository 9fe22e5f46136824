import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Runs a program in the project's root, and ends this script if it fails. */
export function run(program, ...args) {
  console.log(`\n$ ${[program, ...args].join(" ")}`);
  // On Windows these are batch files, which only a shell can start.
  const shell = process.platform === "win32" && ["npm", "npx"].includes(program);
  const { status, error } = spawnSync(program, args, { stdio: "inherit", shell });
  if (error) fail(`${program} did not start (${error.code}). Install it, or add it to PATH.`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs a program of one of the project's npm packages. */
export function tool(...args) {
  run("npx", "--no", "--", ...args);
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
