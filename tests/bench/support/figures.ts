import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const shown = (value: number) => value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);

export function report(what: string, value: number, unit: string, beside?: [name: string, value: number]) {
  const ratio = beside ? `   ${(value / beside[1]).toFixed(2)} times ${beside[0]} (${shown(beside[1])} ${unit})` : "";
  process.stdout.write(`${what.padEnd(52)}${shown(value).padStart(7)} ${unit.padEnd(3)}${ratio}\n`);
}

/** A field of one of a process's files under /proc, in MiB. A process that has just ended has none. */
export function memory(pid: number, file: string, field: string) {
  try {
    const kib = readFileSync(`/proc/${pid}/${file}`, "utf8").match(new RegExp(`^${field}:\\s+(\\d+)`, "m"))?.[1];
    return Number(kib ?? 0) / 1024;
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return 0;
    throw error;
  }
}

/** The PSS of all processes in the session that `leader` began. */
export function sessionMib(leader: number) {
  const pids = String(execFileSync("pgrep", ["--runstates", "D,R,S", "--session", String(leader)]))
    .trim()
    .split("\n");
  return pids.reduce((sum, pid) => sum + memory(Number(pid), "smaps_rollup", "Pss"), 0);
}

export async function repeat<T>(times: number, measure: (round: number) => Promise<T> | T) {
  const values: T[] = [];
  for (let round = 0; round < times; round++) values.push(await measure(round));
  return values;
}
